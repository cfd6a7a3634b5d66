// Tells a totals line from a row.
import type { Column } from "../core/columns.ts";
import type { Finding } from "../core/reading.ts";
import type { Fault } from "./findings.ts";
import { NUMBER_TYPES } from "./values.ts";

export const TOTAL_LABEL =
  /^\s*(?:(?:grand|sub)[ -]?)?(?:totals?|sum|summe|gesamt|totaal|totale|合計)(?:\s*:)?\s*$/i;
/** A customer may be called Total, but none is called Subtotal. */
const NO_NAME = /^(?:grand|sub)|:$/i;

const DELETE_OR_MOVE =
  "Delete it if it is a total, or else move it to a file of its own, with the same header.";
export const WRONG_TOTAL = {
  problem: "This looks like a totals line, but it is not the sum of the rows above it.",
  remedy: "Check that no row is missing, then delete this line.",
};
const LIKELY_TOTAL = {
  problem: "This could be a row, but it reads like the total of the rows above it.",
  remedy: DELETE_OR_MOVE,
};
const UNCHECKED_TOTAL = {
  problem: "This could be a row or a total. A bad line above it keeps the sum from being checked.",
  remedy: DELETE_OR_MOVE,
};
const LAST_TOTAL = {
  problem: "The table ends with what looks like a totals line, but it is not the sum of the rows above it.",
  remedy: `Check that no row is missing. ${DELETE_OR_MOVE}`,
};
const FIRST_TOTAL = {
  problem: "This could be a row, but it reads like the total of the rows below it.",
  remedy: DELETE_OR_MOVE,
};

export const TOTAL_WORD = /total|sum|gesamt|totaal|合計/i;
type Values = (string | null)[];
type Place = Pick<Finding, "line" | "value">;

interface Sum {
  name: string;
  index: number;
  whole: boolean;
  sum: number;
  atLastTotal: number;
  /** A number that belongs in it could not be read. */
  isSpoilt: boolean;
}

const near = (value: string | null | undefined, sum: number): boolean =>
  Math.abs(Number(value) - sum) < 0.005;

/** Running sums of the number columns. They are floats, since they only recognise a line and are never stored. */
export class Totals {
  readonly #columns: Sum[];
  #rows = 0;
  /** Bare labelled lines that were taken for rows, and that only the file's end can show to be totals. */
  #first: { place: Place; values: Values } | undefined;
  #last: Place | undefined;

  constructor(schema: Column[]) {
    this.#columns = schema.flatMap(({ name, type }, index) =>
      NUMBER_TYPES.includes(type)
        ? [{ name, index, whole: type === "INT64", sum: 0, atLastTotal: 0, isSpoilt: false }]
        : [],
    );
  }

  add(values: Values, rows = 1): void {
    this.#rows += rows;
    for (const column of this.#columns) column.sum += Number(values[column.index]);
    // A footer with no number in it does not carry the table on.
    if (this.#last && this.#stated(values).length > 0) this.#last = undefined;
  }

  /** Takes a bad line's findings. One about the whole line hides all of its numbers. */
  spoil(findings: Finding[]): void {
    for (const column of this.#columns)
      column.isSpoilt ||= findings.some((found) => (found.column ?? column.name) === column.name);
  }

  /** A line with a fault other than its label or an empty cell is a mistyped row, whatever it is called. */
  isLabelled(cells: string[], findings: Finding[]): boolean {
    return (
      this.#columns.length > 0 &&
      cells.some((cell) => TOTAL_LABEL.test(cell)) &&
      findings.every(({ value }) => value === undefined || TOTAL_LABEL.test(value))
    );
  }

  /** Whether a line's counts, or else its amounts, are the sums of all rows or of those since the last total. */
  matches(values: Values): boolean {
    const filled = this.#stated(values);
    const stated = filled.some(({ whole }) => whole) ? filled.filter(({ whole }) => whole) : filled;
    return (
      stated.length > 0 &&
      (stated.every(({ index, sum }) => near(values[index], sum)) ||
        stated.every(({ index, sum, atLastTotal }) => near(values[index], sum - atLastTotal)))
    );
  }

  /** Adds a labelled line that is a valid row too, or says why it cannot be trusted to be one. */
  admit(values: Values, place: Place): Fault | undefined {
    const numbers = new Set(this.#columns.map(({ index }) => index));
    const texts = values.filter((value, at) => !numbers.has(at) && /[\p{L}\p{N}]/u.test(value ?? ""));
    // A product or a date beside the label speaks for a row.
    const isBare = texts.every((text) => TOTAL_LABEL.test(text ?? ""));
    const fault = this.#doubt(values, isBare, isBare && texts.some((text) => NO_NAME.test(text ?? "")));
    if (fault) {
      this.closeSection();
      return fault;
    }
    this.add(values);
    if (isBare && this.#rows === 1) this.#first = { place, values };
    else if (isBare) this.#last = place;
    return undefined;
  }

  /** Once every line is read, a row that has turned out to look like a total. */
  get refusal(): Finding | undefined {
    if (this.#last) return { ...this.#last, ...LAST_TOTAL };
    if (!this.#first || this.#rows < 3) return undefined;
    const { place, values } = this.#first;
    // Its own number is in the sum too.
    const isSum = this.#stated(values).some(({ index, sum }) => sum !== 0 && near(values[index], sum / 2));
    return isSum ? { ...place, ...FIRST_TOTAL } : undefined;
  }

  closeSection(): void {
    for (const column of this.#columns) column.atLastTotal = column.sum;
  }

  #doubt(values: Values, isBare: boolean, isNoName: boolean): Fault | undefined {
    const stated = this.#stated(values);
    // One column is enough, since a year or a unit price is not added up. A column of zeros shows nothing.
    const isSum = stated.some(({ index, sum, atLastTotal }) =>
      [sum, sum - atLastTotal].some((each) => each !== 0 && near(values[index], each)),
    );
    if (isSum && (isBare || this.#rows > 1)) return LIKELY_TOTAL;
    const mayBeSum = stated.some(
      ({ index, sum, atLastTotal, isSpoilt }) =>
        isSpoilt && (isBare || Math.abs(Number(values[index])) >= Math.abs(sum - atLastTotal)),
    );
    if (mayBeSum) return UNCHECKED_TOTAL;
    return isNoName && this.#rows > 0 ? WRONG_TOTAL : undefined;
  }

  #stated(values: Values): Sum[] {
    return this.#columns.filter(({ index }) => values[index] !== null);
  }
}
