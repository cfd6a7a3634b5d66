// The short way for a long file: lines that need no change are recognised a block at a time, and never
// cut into cells. It decides nothing by itself. A block with any other line in it is read the long way.
import { type InputColumn, isNested, isNumeric, NUMBER_TYPES } from "../core/columns.ts";
import { hasGuard } from "./guard.ts";
import { TOTAL_WORD } from "./labels.ts";
import type { Layout } from "./layout.ts";
import { escaped } from "./records.ts";
import { CLEAN } from "./values.ts";

const LINE_FEED = 10;
const QUOTE = 34;
const COMMA = 44;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
/** A pattern's groups can be named by number only up to 99. */
const MAX_COLUMNS = 99;
const IN_QUOTES = String.raw`[^"\n\0]*(?:""[^"\n\0]*)*`;

export class CleanLines {
  readonly #lines: RegExp;
  /** What puts a line's cells in the schema's order, unless they already are. */
  readonly #reorder: [RegExp, string] | undefined;

  /** `hasPoint` says that the file's decimal mark is known to be a point. Until then a fraction is evidence. */
  static of(schema: InputColumn[], layout: Layout, hasPoint: boolean): CleanLines | undefined {
    const present = schema.filter((_, index) => layout.positions[index] !== -1);
    const isText = ({ type }: InputColumn): boolean => type === "STRING";
    // Without a number a repeated header would pass for a row, and without text so would a totals line.
    const fits =
      /^[,;\t|]$/.test(layout.separator ?? "") &&
      present.length <= MAX_COLUMNS &&
      present.some(isNumeric) &&
      present.some(isText) === schema.some(isText) &&
      !schema.some(isNested);
    return fits ? new CleanLines(schema, layout, hasPoint) : undefined;
  }

  private constructor(
    schema: InputColumn[],
    { separator = ",", positions, width }: Layout,
    hasPoint: boolean,
  ) {
    const between = escaped(separator);
    const columns = Array.from({ length: width }, (_, at) => schema[positions.indexOf(at)]);
    // A line with nothing in this column may be blank, or a total with no label.
    const anchor = columns.find((column) => column?.type === "STRING") ?? columns.find(Boolean);
    const cells = columns.map((column) => {
      if (!column) return String.raw`(?:[^"\n${between}]*|"${IN_QUOTES}")`;
      const { type, required } = column;
      const first = column === anchor ? String.raw`(?=[\p{L}\p{N}])` : String.raw`(?![\s"])`;
      const text = String.raw`${first}[^",\n\0${between}]+(?<!\s)|"${first}${IN_QUOTES}(?<!\s)"`;
      const isWhole = NUMBER_TYPES.includes(type) && !hasPoint;
      const value = type === "STRING" || type === "RECORD" ? text : CLEAN[isWhole ? "INT64" : type];
      return `(?:${value})${required || column === anchor ? "" : "?"}`;
    });
    // Bounded, since the engine keeps a way back for every line that it has passed.
    this.#lines = new RegExp(String.raw`(?:${cells.join(between)}\n){1,500}`, "uy");
    if (separator === "," && width === schema.length && positions.every((position, at) => position === at))
      return;
    const groups = cells.map((cell, at) => (columns[at] ? `(${cell})` : cell));
    const inFile = columns.filter(Boolean);
    const places = schema.map((column) => inFile.indexOf(column) + 1);
    const csv = places.map((place) => (place > 0 ? `$${place}` : "")).join(",");
    this.#reorder = [new RegExp(String.raw`${groups.join(between)}\n`, "guy"), `${csv}\n`];
  }

  /** Takes whole lines. Gives them as CSV if every one is clean. */
  read(text: string): Buffer | undefined {
    for (this.#lines.lastIndex = 0; this.#lines.lastIndex < text.length;)
      if (!this.#lines.test(text)) return undefined;
    const isAscii = Buffer.byteLength(text) === text.length;
    if (TOTAL_WORD.test(text) || (!isAscii && (hasGuard(text) || text !== text.normalize())))
      return undefined;
    // ASCII is the same in both encodings, and this one is a plain copy.
    return Buffer.from(this.#reorder ? text.replace(...this.#reorder) : text, isAscii ? "latin1" : "utf8");
  }
}

/** Finds where clean rows end, and the sum of each number column that has a value, by which a totals line is known. */
export function addUp(csv: Uint8Array, schema: InputColumn[]): { ends: number[]; sums: (string | null)[] } {
  const isNumber = Uint8Array.from(schema, ({ type }) => Number(NUMBER_TYPES.includes(type)));
  const sums = new Float64Array(schema.length);
  const isFilled = new Uint8Array(schema.length);
  const ends: number[] = [];
  for (let at = 0, column = 0; at < csv.length; at++) {
    let code = csv[at] ?? LINE_FEED;
    if (isNumber[column] === 0) {
      for (; code === QUOTE; code = csv[++at] ?? LINE_FEED) at = csv.indexOf(QUOTE, at + 1);
      while (code > COMMA || (code !== COMMA && code !== LINE_FEED)) code = csv[++at] ?? LINE_FEED;
    } else if (code > COMMA) {
      let digits = 0;
      let scale = code === MINUS ? -1 : 1;
      if (code === MINUS) code = csv[++at] ?? LINE_FEED;
      for (; code >= ZERO; code = csv[++at] ?? LINE_FEED) digits = digits * 10 + (code - ZERO);
      if (code === POINT)
        for (; (code = csv[++at] ?? LINE_FEED) >= ZERO; scale *= 10) digits = digits * 10 + (code - ZERO);
      sums[column] = (sums[column] ?? 0) + digits / scale;
      isFilled[column] = 1;
    }
    column = code === LINE_FEED ? 0 : column + 1;
    if (column === 0) ends.push(at);
  }
  return { ends, sums: Array.from(sums, (sum, at) => (isFilled[at] ? String(sum) : null)) };
}
