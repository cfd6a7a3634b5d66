// Retracting and restoring: what it would do in each pipeline, and then the asking for it.
import os from "node:os";
import type { Change } from "../changes.ts";
import type { Column } from "../columns.ts";
import { decide, objection } from "../decide.ts";
import { Mistake } from "../errors.ts";
import type { Upload } from "../history/uploads.ts";
import { preview } from "../inquiry/preview.ts";
import { directAggregates } from "../inquiry/rewrite.ts";
import type { Pipeline, Project } from "../pipeline/model.ts";
import { pipelineNamed } from "../pipeline/project.ts";
import type { Platform, Warehouse } from "../ports.ts";
import { type Correction, readInbox } from "../records/inbox.ts";
import { inspectTable } from "../tables/inferred.ts";
import { Ledger } from "../tables/ledger.ts";
import { related } from "../tables/related.ts";
import { count } from "../text.ts";
import type { Outcome } from "../upload.ts";
import { request, type Started } from "./request.ts";

export type Forecast = { table: string } & (
  { columns: Column[]; changes: Change[]; changed: number } | { problem: string }
);

/** What a correction would do in one pipeline, in sentences and in totals. */
export interface Effect {
  /** Absent where it cannot be made, and then the remark says why. */
  pipeline?: string;
  remarks: string[];
  forecasts: Forecast[];
}

export const AIMS = { retract: "retracted", restore: "loaded" };

/** `listed` is one upload, as each of its pipelines has it. */
export function correctionOf(
  action: Correction["action"],
  listed: [Upload, ...Upload[]],
  { by = userName(), reason }: { by?: string | undefined; reason?: string | undefined },
): Correction {
  const sha256 = listed.find((each) => "sha256" in each)?.sha256 ?? null;
  return { action, uploadId: listed[0].id, name: listed[0].name, sha256, by, reason };
}

function userName(): string {
  try {
    return os.userInfo().username;
  } catch {
    // In a container, a user may have a number and no name.
    return `user ${process.getuid?.()}`;
  }
}

export function startCorrection(
  platform: Platform,
  correction: Correction,
  effects: Effect[],
): Promise<Started["runs"]> {
  return Promise.all(
    effects.flatMap(({ pipeline }) => (pipeline ? request(platform, pipeline, { correction }) : [])),
  );
}

export async function consider(
  platform: Platform,
  project: Project,
  upload: Upload,
  correction: Correction,
  { withTotals = true } = {},
): Promise<Effect> {
  const { warehouse, work } = platform;
  const { action } = correction;
  const refused = (why: string): Effect => {
    const where = upload.pipeline ? ` in ${upload.pipeline}` : "";
    return {
      remarks: [`${upload.name} cannot be ${action.replace(/e?$/, "ed")}${where}: ${why}.`],
      forecasts: [],
    };
  };
  if (upload.pipeline === null) return refused("it is unmatched");
  const pipeline = pipelineNamed(project, upload.pipeline);
  const allowed = (...remarks: string[]): Effect => ({ pipeline: pipeline.name, remarks, forecasts: [] });

  if (upload.status === "waiting" && action === "retract")
    return allowed(`It is waiting in ${pipeline.name}, and will be retracted there as it loads.`);
  const inbox = upload.status === AIMS[action] ? await readInbox(work, pipeline.name) : [];
  if (inbox.some((each) => each.correction?.uploadId === upload.id))
    return allowed(`That is already recorded in ${pipeline.name}, but not yet published.`);
  if (upload.status === "waiting") return refused("it is waiting");

  const known = await related(new Ledger(warehouse, pipeline), [correction]);
  const why = objection(correction, known, pipeline.load.repeats);
  if (why) return refused(why);
  const table = known.get(upload.id)?.details.table;
  if (table && !Array.isArray(await inspectTable(warehouse, project, pipeline, table)))
    return refused(`its table ${table} is gone, or is now someone else's`);

  const outcomes = decide([correction], known, pipeline.load.repeats);
  const remarks = outcomes.map(({ name, id, status, counts }) => {
    const verb = status === "loaded" ? "count again" : "stop counting";
    return `${count(counts.good, "row")} of ${name} (${id}) will ${verb} in ${pipeline.name}.`;
  });
  return {
    ...allowed(...remarks),
    forecasts: withTotals ? await forecast(warehouse, pipeline, outcomes) : [],
  };
}

async function forecast(warehouse: Warehouse, pipeline: Pipeline, outcomes: Outcome[]): Promise<Forecast[]> {
  const ids = (isLoaded: boolean): string[] =>
    outcomes.filter(({ status }) => (status === "loaded") === isLoaded).map(({ id }) => id);
  const moves = { leaving: ids(false), returning: ids(true) };
  const forecasts: Forecast[] = [];
  for (const task of directAggregates(pipeline)) {
    try {
      const { columns, log } = await preview(warehouse, pipeline, task, moves);
      forecasts.push({ table: task.table, columns, changes: log.changes, changed: log.changed });
    } catch (error) {
      // A query that fails on these very rows is a reason to retract them.
      if (!(error instanceof Mistake)) throw error;
      forecasts.push({ table: task.table, problem: error.message });
    }
  }
  return forecasts;
}
