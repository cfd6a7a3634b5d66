// Where an upload's rows lie, and the statements that move them.
import { LINEAGE } from "../../core/columns.ts";
import type { Pipeline } from "../../core/pipeline/model.ts";
import type { Sql } from "../../core/ports.ts";
import { columnList, quote } from "../../core/sql.ts";
import { asideTable } from "../../core/tables/version.ts";
import type { Known, Outcome } from "../../core/upload.ts";
import type { Destination } from "./destinations.ts";

/** A destination, with the table of its staged files if it has any. */
export type Staged = Destination & { staging?: string };

interface Route {
  destination: Staged;
  from: string | undefined;
  to: string | undefined;
  uploads: Outcome[];
}

interface Moves {
  statements: Sql[];
  /** The uploads whose rows start or stop counting. */
  moved: Outcome[];
}

/** Takes each upload's rows from where they were, or from staging, to where its last outcome puts them. */
export function moveRows(pipeline: Pipeline, before: Known, after: Outcome[], destinations: Staged[]): Moves {
  const routes = new Map<string, Route>();
  for (const upload of after.filter(({ counts }) => counts.good > 0)) {
    const { table = pipeline.load.table } = upload.details;
    const homes: Partial<Record<Outcome["status"], string>> = {
      loaded: table,
      retracted: asideTable(pipeline, table),
    };
    const prior = before.get(upload.id);
    const [home, to] = [prior && homes[prior.status], homes[upload.status]];
    if (home === to) continue;
    const destination = destinations.find((each) => each.table === table);
    if (!destination) throw new Error(`${table} was not made ready for the rows of ${upload.id}`);
    const from = home ?? destination.staging;
    const route = routes.get(`${from} ${to}`) ?? { destination, from, to, uploads: [] };
    route.uploads.push(upload);
    routes.set(`${from} ${to}`, route);
  }

  const counted = [...routes.values()].filter(({ destination, from, to }) =>
    [from, to].includes(destination.table),
  );
  return {
    statements: [...routes.values()].flatMap(statementsOf),
    moved: counted.flatMap(({ uploads }) => uploads),
  };
}

function statementsOf({ destination, from, to, uploads }: Route, at: number): Sql[] {
  if (!from) return [];
  const columns = columnList([...destination.columns, ...LINEAGE]);
  const rows = `FROM ${quote(from)} WHERE _upload_id IN UNNEST(@uploads_${at})`;
  const params = { [`uploads_${at}`]: uploads.map(({ id }) => id) };
  return [
    ...(to ? [{ text: `INSERT INTO ${quote(to)} (${columns}) SELECT ${columns} ${rows}`, params }] : []),
    ...(from === destination.staging ? [] : [{ text: `DELETE ${rows}`, params }]),
  ];
}
