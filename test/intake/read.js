import Papa from "papaparse";
import { trimDecimal } from "../../core/columns.ts";
import { inferSchema, readUpload } from "../../intake/index.ts";

export const column = (name, type, more) => ({ name, type, required: true, aliases: [], ...more });

export const ORDERS = [
  column("shop", "STRING"),
  column("part_no", "STRING"),
  column("units", "INT64"),
  column("unit_price", "NUMERIC"),
];
export const HEADER = "shop,part_no,units,unit_price";

export const rulesWith = (rules) => ({ schema: ORDERS, encoding: "utf-8", header: true, ...rules });

const bytesOf = (content) => Buffer.from(Array.isArray(content) ? `${content.join("\n")}\n` : content);

/** Clean rows as a warehouse would read them. */
export function rowsIn({ csv, line }, schema) {
  const valueOf = (text, at) => {
    if (text === "") return null;
    return (
      { NUMERIC: trimDecimal, FLOAT64: (digits) => String(Number(digits)) }[schema[at].type]?.(text) ?? text
    );
  };
  const { data } = Papa.parse(csv.toString().slice(0, -1), { delimiter: ",", newline: "\n" });
  return data.map((cells, at) => ({ line: line + at, values: cells.map(valueOf) }));
}

/** Reads text, bytes, or an array of lines. `sizes` are the lengths of the chunks, used in turn. */
export async function read(content, rules, sizes = [Infinity]) {
  const bytes = bytesOf(content);
  const result = {
    rows: [],
    lines: [],
    findings: [],
    rejects: Buffer.alloc(0),
    clean: 0,
    opened: 0,
    closed: 0,
  };
  async function* open() {
    result.opened += 1;
    try {
      for (let at = 0, turn = 0; at < bytes.length; turn += 1) {
        yield bytes.subarray(at, (at += sizes[turn % sizes.length]));
      }
    } finally {
      result.closed += 1;
    }
  }
  const reading = await readUpload(
    { name: rules?.name ?? "orders.csv", sizeBytes: 0, open },
    rulesWith(rules),
    async (batch) => {
      const passed = batch.clean ? rowsIn(batch.clean, rulesWith(rules).schema) : [];
      result.clean += passed.length;
      for (const { line, values } of [...batch.rows, ...passed]) {
        result.rows.push(values);
        result.lines.push(line);
      }
      result.findings = result.findings.concat(batch.findings);
      if (!batch.rejects) return;
      result.extension = batch.rejects.extension;
      result.rejects = Buffer.concat([result.rejects, Buffer.from(batch.rejects.text)]);
    },
    { takesCsv: rules?.takesCsv },
  );
  return { ...result, ...reading };
}

/** The rows of a file that must have nothing wrong with it. */
export async function rowsOf(content, rules) {
  const { rows, findings, refusal } = await read(content, rules);
  if (refusal || findings.length > 0) throw new Error(JSON.stringify(refusal ?? findings));
  return rows;
}

export function infer(content, rules, existing = []) {
  async function* open() {
    yield bytesOf(content);
  }
  return inferSchema(
    { name: "plants.csv", sizeBytes: 0, open },
    { encoding: "utf-8", header: true, ...rules },
    existing,
  );
}

/** One cell's canonical text, or its finding. */
export async function cell(type, text, rules) {
  const schema = [column("id", "INT64"), column("value", type)];
  const { rows, findings, refusal } = await read(["id\tvalue", `1\t${text}`], { schema, ...rules });
  return refusal ?? findings[0] ?? rows[0][1];
}

export const words = ({ problem, remedy }) => `${problem} ${remedy}`;
