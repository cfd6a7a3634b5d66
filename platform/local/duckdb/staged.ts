// Reads staged files, with every option set so that DuckDB guesses nothing.
import type { Column } from "../../../core/columns.ts";
import { literal, TYPES } from "./dialect.ts";
import { duckName, duckType } from "./values.ts";

const CSV = `auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\\n',
             allow_quoted_nulls = false, max_line_size = 8000000, buffer_size = 32000000`;
const JSON_LINES = "format = 'newline_delimited', records = true, maximum_object_size = 32000000";

/** A query for the rows of these files. */
export function readStaged(paths: string[], columns: Column[]): string {
  // DuckDB reads every path as a glob.
  const files = paths.map((path) => literal(path.replaceAll(/[*?[]/g, "[$&]")));
  const types = columns.map(
    (column) => `${literal(column.name)}: ${literal(isAmount(column) ? "VARCHAR" : duckType(column))}`,
  );
  const shared = `[${files.join(", ")}], columns = {${types.join(", ")}}, hive_partitioning = false`;
  const rows = paths[0]?.endsWith(".jsonl")
    ? `read_json(${shared}, ${JSON_LINES})`
    : `read_csv(${shared}, ${CSV})`;
  return `SELECT ${columns.map(valueOf).join(", ")} FROM ${rows}`;
}

const isAmount = ({ type, repeated }: Column): boolean => type === "NUMERIC" && !repeated;

/** DuckDB parses a wide decimal some fifty times slower than a narrow one, which holds nearly every amount. */
function valueOf(column: Column): string {
  const name = duckName(column.name);
  if (!isAmount(column)) return name;
  return `COALESCE(TRY_CAST(${name} AS DECIMAL(18,9))::${TYPES.NUMERIC}, ${name}::${TYPES.NUMERIC}) AS ${name}`;
}
