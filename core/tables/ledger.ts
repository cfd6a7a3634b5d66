// The append-only tables of what happened to each upload, and of the requests that have been applied.
import { typed } from "../columns.ts";
import { OWN_DATASET, type Pipeline } from "../pipeline/model.ts";
import type { Sql, Statement, Warehouse } from "../ports.ts";
import { quote, select } from "../sql.ts";
import { needsAlert, type Outcome } from "../upload.ts";
import { type Entry, fromRow, LEDGER_COLUMNS, toRow } from "./entry.ts";
import { advanceVersionRow, createVersionRow, findVersionRow, type VersionRow } from "./version.ts";

/** What one transaction does. */
export interface Commit {
  /** The version row as it was read, with any new version and edition. */
  row: VersionRow;
  run: string;
  requestIds: string[];
  outcomes: Outcome[];
  /** Those of the outcomes whose rows `statements` add or remove. */
  moved: Outcome[];
  statements: Statement[];
}

export const LEDGER = `${OWN_DATASET}.ledger`;
const APPLIED = `${OWN_DATASET}.requests`;
const APPLIED_COLUMNS = typed("STRING", "pipeline", "request_id", "run_id");

export class Ledger {
  readonly #warehouse: Warehouse;
  readonly #pipeline: Pipeline;

  constructor(warehouse: Warehouse, pipeline: Pipeline) {
    this.#warehouse = warehouse;
    this.#pipeline = pipeline;
  }

  /** Gives the version row as it found it, if there was one. */
  async create(): Promise<VersionRow | undefined> {
    // Reading the row refuses a newer format before anything else is touched.
    const row = await findVersionRow(this.#warehouse, this.#pipeline);
    if (!row) await createVersionRow(this.#warehouse, this.#pipeline);
    await this.#warehouse.createTable(APPLIED, APPLIED_COLUMNS, { clusterBy: "request_id" });
    await this.#warehouse.createTable(LEDGER, LEDGER_COLUMNS, { clusterBy: "name" });
    return row;
  }

  async exists(): Promise<boolean> {
    return (await this.#warehouse.describeTable(LEDGER)) !== undefined;
  }

  async applied(requestIds: string[]): Promise<Set<string>> {
    const rows = await select(this.#warehouse, {
      text: `SELECT request_id FROM ${quote(APPLIED)}
             WHERE pipeline = @pipeline AND request_id IN UNNEST(@ids)`,
      params: { pipeline: this.#pipeline.name, ids: requestIds },
    });
    return new Set(rows.map((row) => String(row.request_id)));
  }

  /** The uploads that this pipeline has recorded, and those that stand retracted in any other. */
  async settledIds(): Promise<Set<string>> {
    if (!(await this.exists())) return new Set();
    const rows = await select(this.#warehouse, {
      text: `SELECT pipeline, upload_id, status FROM ${quote(LEDGER)}
             WHERE pipeline = @pipeline OR changed_by IS NOT NULL ORDER BY sequence`,
      params: { pipeline: this.#pipeline.name },
    });
    const newest = new Map(rows.map((row) => [`${row.pipeline} ${row.upload_id}`, row]));
    const settled = [...newest.values()].filter(
      ({ pipeline, status }) => pipeline === this.#pipeline.name || status === "retracted",
    );
    return new Set(settled.map((row) => String(row.upload_id)));
  }

  /** By when the file came, so that one which is slow to load does not count for the next deadline too. */
  async hasLoadedSince(time: Date): Promise<boolean> {
    if (!(await this.exists())) return false;
    const rows = await select(this.#warehouse, {
      text: `SELECT upload_id FROM ${quote(LEDGER)}
             WHERE pipeline = @pipeline AND status = 'loaded' AND created > CAST(@time AS TIMESTAMP) LIMIT 1`,
      params: { pipeline: this.#pipeline.name, time: time.toISOString() },
    });
    return rows.length > 0;
  }

  all(): Promise<Entry[]> {
    return this.#where("TRUE");
  }

  /** The entries of uploads that share a name or a checksum with one of these. */
  alike(uploads: { name: string; sha256?: string | null }[]): Promise<Entry[]> {
    const names = [...new Set(uploads.map(({ name }) => name))];
    const hashes = uploads.flatMap(({ sha256 }) => sha256 ?? []);
    const condition = "name IN UNNEST(@names) OR sha256 IN UNNEST(@hashes)";
    return this.#where(condition, { names, hashes });
  }

  /** The entries whose details name this table. JSON escapes the quotes in text, so no value can pass for the key. */
  ofTable(table: string): Promise<Entry[]> {
    return this.containing("details", `"table":"${table}"`);
  }

  containing(column: "name" | "details", mark: string): Promise<Entry[]> {
    return this.#where(`STRPOS(${column}, @mark) > 0`, { mark });
  }

  between(column: "sequence" | "version", after: number, upTo: number): Promise<Entry[]> {
    return this.#where(`${column} > @after AND ${column} <= @upTo`, { after, upTo });
  }

  /** Throws Conflict, and changes nothing, if another has committed since the version row was read. */
  async commit({
    row,
    run,
    requestIds,
    outcomes,
    moved,
    statements,
  }: Commit): Promise<{ row: VersionRow; entries: Entry[] }> {
    const shared = { pipeline: this.#pipeline.name, run, recorded: new Date().toISOString() };
    const entries = outcomes.map((outcome, at): Entry => {
      const version = moved.includes(outcome) ? row.version : null;
      return { ...outcome, ...shared, sequence: row.sequence + at + 1, version };
    });
    const next = {
      ...row,
      revision: row.revision + 1,
      table: row.version > 0 ? this.#pipeline.load.table : "",
      sequence: row.sequence + entries.length,
      flagged: entries.findLast(needsAlert)?.sequence ?? row.flagged,
    };
    const applied = requestIds.map((id) => ({ pipeline: shared.pipeline, request_id: id, run_id: run }));
    const inserts = [
      { into: LEDGER, columns: LEDGER_COLUMNS, rows: entries.map(toRow) },
      { into: APPLIED, columns: APPLIED_COLUMNS, rows: applied },
    ].filter(({ rows }) => rows.length > 0);
    await this.#warehouse.transact([advanceVersionRow(this.#pipeline, next), ...statements, ...inserts]);
    return { row: next, entries };
  }

  async #where(condition: string, params?: Sql["params"]): Promise<Entry[]> {
    const rows = await select(this.#warehouse, {
      text: `SELECT * FROM ${quote(LEDGER)} WHERE pipeline = @pipeline AND (${condition}) ORDER BY sequence`,
      params: { pipeline: this.#pipeline.name, ...params },
    });
    return rows.map(fromRow);
  }
}
