// The one-row table that says which edition an aggregate's table holds.
import { type Column, typed } from "../columns.ts";
import type { AggregateTask, Pipeline } from "../pipeline/model.ts";
import { type Sql, STALE, type Warehouse } from "../ports.ts";
import { quote, select } from "../sql.ts";
import { ownTable, versionTable } from "./version.ts";

export interface Stamp {
  edition: number;
  version: number;
  date: string;
  /** In the query's order, which the table's need not be. */
  columns: Column[];
}

const COLUMNS = [...typed("INT64", "edition", "version"), ...typed("STRING", "edition_date", "column_list")];

export function stampTable(pipeline: Pipeline, task: AggregateTask): string {
  return ownTable(pipeline, task.table.replace(".", "__"));
}

export function createStamp(warehouse: Warehouse, pipeline: Pipeline, task: AggregateTask): Promise<void> {
  const seed = "SELECT 0 AS edition, 0 AS version, '' AS edition_date, '[]' AS column_list";
  return warehouse.createTable(stampTable(pipeline, task), COLUMNS, { seed });
}

/** Edition 0 until the task has first filled its table. */
export async function readStamp(
  warehouse: Warehouse,
  pipeline: Pipeline,
  task: AggregateTask,
): Promise<Stamp> {
  const table = stampTable(pipeline, task);
  const exists = await warehouse.describeTable(table);
  const [row] = exists ? await select(warehouse, { text: `SELECT * FROM ${quote(table)}` }) : [];
  return {
    edition: Number(row?.edition ?? 0),
    version: Number(row?.version ?? 0),
    date: String(row?.edition_date ?? ""),
    columns: JSON.parse(String(row?.column_list ?? "[]")) as Column[],
  };
}

/** Aborts its transaction unless the stamp moves forward, and the pipeline is still at `seenEdition`. */
export function advanceStamp(pipeline: Pipeline, task: AggregateTask, next: Stamp, seenEdition: number): Sql {
  return {
    text: `UPDATE ${quote(stampTable(pipeline, task))}
           SET edition = CASE
                 WHEN edition < @edition AND (SELECT MAX(v.edition) FROM ${quote(versionTable(pipeline))} AS v) = @seenEdition
                 THEN @edition ELSE ERROR('${STALE}') END,
               version = @version, edition_date = @date, column_list = @columns
           WHERE TRUE`,
    params: { ...next, columns: JSON.stringify(next.columns), seenEdition },
  };
}
