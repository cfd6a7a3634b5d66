// The lines of a staged file. Every row carries its upload's id and its line.
import type { InputColumn } from "../../core/columns.ts";
import { csvLine } from "../../core/csv.ts";
import type { Cell } from "../../core/reading.ts";
import type { Batch, CleanRows, Row } from "../../intake/index.ts";

/** Only for a schema with nothing nested. */
export function asCsv({ rows, clean }: Batch, uploadId: string): string {
  if (clean) return withLineage(clean, uploadId);
  let text = "";
  for (const { line, values } of rows)
    text += `${csvLine(values as (string | null)[]).slice(0, -1)},${uploadId},${line}\n`;
  return text;
}

const ENDINGS = Array.from({ length: 1000 }, (_, at) => `${String(at).padStart(3, "0")}\n`);

/** Writing each line's number afresh would take longer than all the rest of reading. */
function withLineage({ csv, line: first }: CleanRows, uploadId: string): string {
  let text = "";
  let middle = "";
  for (let at = 0, line = first; at < csv.length; line++) {
    if (line === first || line % 1000 === 0) middle = `,${uploadId},${Math.floor(line / 1000)}`;
    const end = csv.indexOf("\n", at);
    text += csv.slice(at, end) + (line < 1000 ? `,${uploadId},${line}\n` : middle + ENDINGS[line % 1000]);
    at = end + 1;
  }
  return text;
}

/**
 * Numbers stay text, which both warehouses convert without passing through a float.
 * `filled` is given the columns in which the row has a value.
 */
export function asJson(
  { line, values }: Row,
  uploadId: string,
  schema: InputColumn[],
  filled?: Set<InputColumn>,
): string {
  const cells: Record<string, Cell | undefined> = {};
  for (const [at, column] of schema.entries()) {
    // A NULL is left out, since the table may not have its column yet.
    if (values[at] === null) continue;
    cells[column.name] = values[at];
    filled?.add(column);
  }
  return `${JSON.stringify({ ...cells, _upload_id: uploadId, _line: line })}\n`;
}
