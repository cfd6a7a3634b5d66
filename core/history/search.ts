// Questions to the ledger that the warehouse narrows down, so that a long history costs no more than a short one.
import type { Pipeline } from "../pipeline/model.ts";
import type { Sql, Warehouse } from "../ports.ts";
import { quote, select } from "../sql.ts";
import { type Entry, fromRow, LEDGER } from "../tables/ledger.ts";

export interface UploadFilter {
  names?: string[] | undefined;
  ids?: string[] | undefined;
  /** The start of an id. */
  id?: string | undefined;
  /** A part of a name, in any letter case, or the start of an id. */
  text?: string | undefined;
  status?: string | undefined;
  limit?: number | undefined;
}

const CONDITIONS = {
  names: "name IN UNNEST(@names)",
  ids: "upload_id IN UNNEST(@ids)",
  id: "STRPOS(upload_id, @id) = 1",
  text: "(STRPOS(LOWER(name), LOWER(@text)) > 0 OR STRPOS(upload_id, @text) = 1)",
};

interface Search {
  where: string[];
  /** Entries are ranked within each of these groups, and `having` picks from them by `place`. */
  group: string;
  having: string;
  limit?: number | undefined;
  params: Sql["params"];
}

/** Each upload's newest entry in each of the pipelines, newest upload first. */
export function searchLedger(
  warehouse: Warehouse,
  pipelines: Pipeline[],
  { status, limit, ...filter }: UploadFilter,
): Promise<Entry[]> {
  const keys = (Object.keys(CONDITIONS) as (keyof typeof filter)[]).filter(
    (key) => filter[key] !== undefined,
  );
  return search(warehouse, pipelines, {
    where: keys.map((key) => CONDITIONS[key]),
    group: "upload_id ORDER BY sequence DESC",
    having: status ? "place = 1 AND status = @status" : "place = 1",
    limit,
    params: { ...Object.fromEntries(keys.map((key) => [key, filter[key] ?? ""])), ...(status && { status }) },
  });
}

/** The last few entries that each of these runs made. */
export function entriesOfRuns(
  warehouse: Warehouse,
  pipeline: Pipeline,
  runs: string[],
  each: number,
): Promise<Entry[]> {
  return search(warehouse, [pipeline], {
    where: ["run_id IN UNNEST(@runs)"],
    group: "run_id ORDER BY sequence DESC",
    having: "place <= @few",
    params: { runs, few: each },
  });
}

/** The uploads since a time that stand rejected, with no later upload of the same name. */
export function uncorrected(warehouse: Warehouse, pipeline: Pipeline, since: Date): Promise<Entry[]> {
  return search(warehouse, [pipeline], {
    where: ["created > CAST(@since AS TIMESTAMP)"],
    group: "name ORDER BY created DESC, sequence DESC",
    having: "place = 1 AND status = 'rejected'",
    params: { since: since.toISOString() },
  });
}

async function search(
  warehouse: Warehouse,
  pipelines: Pipeline[],
  { where, group, having, limit, params }: Search,
): Promise<Entry[]> {
  if (!(await warehouse.describeTable(LEDGER))) return [];
  const rows = await select(warehouse, {
    text: `SELECT * FROM (
             SELECT *, ROW_NUMBER() OVER (PARTITION BY pipeline, ${group}) AS place FROM ${quote(LEDGER)}
             WHERE ${["pipeline IN UNNEST(@pipelines)", ...where].join(" AND ")})
           WHERE ${having} ORDER BY created DESC, generation DESC, pipeline ${limit ? `LIMIT ${limit}` : ""}`,
    params: { pipelines: pipelines.map(({ name }) => name), ...params },
  });
  return rows.map(fromRow);
}
