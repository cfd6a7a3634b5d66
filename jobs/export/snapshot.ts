// Saves an export's rows, and finds what changed by walking the previous snapshot beside them.

import { brief, ChangeLog, ROWS_SHOWN } from "../../core/changes.ts";
import { type ColumnType, toBillionths } from "../../core/columns.ts";
import type { Bucket, Value } from "../../core/ports.ts";
import { type Export, readSnapshot } from "../../core/records/exports.ts";
import { digest } from "../../core/streams.ts";

import type { Source } from "./source.ts";

type Comparison = Pick<Export, "rows" | "head" | "changes" | "changed">;

export async function takeSnapshot(
  work: Bucket,
  name: string,
  source: Source,
  previous?: Export,
): Promise<Comparison> {
  const log = new ChangeLog(source.columns, source.key);
  const head: Value[][] = [];
  let rows = 0;
  // Rows of another shape cannot be compared, so all then count as new.
  const comparable =
    previous && digest(previous.columns, previous.key) === digest(source.columns, source.key);
  const olds = flatten(comparable ? readSnapshot(work, previous.snapshot) : []);
  const compare = comparer(source);

  async function* lines(): AsyncIterable<string> {
    let old = await olds.next();
    for await (const page of source.pages()) {
      rows += page.length;
      head.push(...page.slice(0, ROWS_SHOWN - head.length).map(brief));
      for (const after of page) {
        for (; !old.done && compare(old.value, after) < 0; old = await olds.next())
          log.add("before", old.value);
        if (old.done || compare(old.value, after) > 0) log.add("after", after);
        else old = await olds.next();
      }
      // A line reader would also break at these two.
      yield `${JSON.stringify(page).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;
    }
    for (; !old.done; old = await olds.next()) log.add("before", old.value);
  }
  await work.write(name, lines()).finally(() => olds.return());
  return { rows, head, changes: log.changes, changed: log.changed };
}

async function* flatten(pages: AsyncIterable<Value[][]> | Value[][][]): AsyncGenerator<Value[], void> {
  for await (const page of pages) yield* page;
}

/** The warehouse's order of rows: by the key, then by the other columns. */
function comparer({ columns, key }: Source): (a: Value[], b: Value[]) => number {
  const names = [...key, ...columns.map(({ name }) => name)];
  const places = names.map((name) => columns.findIndex((column) => column.name === name));
  return (a, b) => {
    const at = places.find((place) => a[place] !== b[place]);
    return at === undefined ? 0 : compareValues(columns[at]?.type, a[at] ?? null, b[at] ?? null);
  };
}

function compareValues(type: ColumnType | undefined, a: Value, b: Value): number {
  if (a === null || b === null) return a === null ? -1 : 1;
  if (typeof a !== "string" || typeof b !== "string") return Number(a) - Number(b);
  if (type === "INT64" || type === "NUMERIC") return toBillionths(a) < toBillionths(b) ? -1 : 1;
  // UTF-8 sorts by code point. A timestamp's closing Z would sort after a fraction.
  const end = type === "TIMESTAMP" ? -1 : undefined;
  return Buffer.compare(Buffer.from(a.slice(0, end)), Buffer.from(b.slice(0, end)));
}
