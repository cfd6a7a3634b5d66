// Lines that are labelled like a total, and would be valid rows too.
import { expect, test } from "vitest";
import { column, HEADER, infer, ORDERS, read } from "./read.js";

const OPTIONAL = { schema: ORDERS.map((each) => ({ ...each, required: false })) };
const ROWS = [HEADER, "Quay,K4,6,2.75", "Mill,K9,1,8"];
const inferred = async (content) => read(content, await infer(content));

test("one column with the sum makes a bad line, whatever a year beside it says", async () => {
  const { findings } = await inferred(["item,year,amount", "a,2025,2.50", "b,2025,3.50", "Total,2025,6.00"]);
  expect(findings).toMatchObject([{ line: 4, problem: expect.stringContaining("the total of the rows") }]);
});

test("the total of a single row is a bad line if nothing else speaks for a row", async () => {
  expect((await inferred(["item,amount", "a,2", "Total,2"])).findings).toMatchObject([{ line: 3 }]);
});

test.each([
  ["Bay,K1,1x,", "Total,,8,"],
  ["Bay,K1,1x,", "Total,all,8,"],
  ["Bay,K1,1,2,3", "Total,,8,"],
])("the bad line %s does not let %s load", async (bad, total) => {
  const { findings, rows } = await read([...ROWS, bad, total], OPTIONAL);
  expect(rows).toHaveLength(2);
  expect(findings[1]).toMatchObject({ line: 5, problem: expect.stringContaining("from being checked") });
});

test.each([[[]], [["", "Printed by Ann,,,"]]])(
  "a wrong total at the end refuses the file",
  async (footer) => {
    const { refusal } = await read([...ROWS, "Total,,9,", ...footer], OPTIONAL);
    expect(refusal).toMatchObject({ line: 4, problem: expect.stringContaining("not the sum") });
  },
);

test("a wrong subtotal is a bad line anywhere", async () => {
  expect((await read([...ROWS, "Subtotal,,9,", ROWS[1]], OPTIONAL)).findings).toMatchObject([{ line: 4 }]);
});

test("a total on top refuses the file", async () => {
  expect((await inferred(["item,amount", "Total,5", "a,2", "b,3"])).refusal).toMatchObject({ line: 2 });
});

test.each([
  [[...ROWS, "Total,K4,2,3"], {}, 4],
  [[HEADER, ROWS[1], "Total,K4,6,2.75"], {}, 3],
  [[HEADER, "Quay,K4,6,0", "Mill,K9,1,0", "Total,K4,2,0"], {}, 4],
  [["firm,n", "Shell,3", "Total,5", "BP,4"], { schema: [column("firm", "STRING"), column("n", "INT64")] }, 3],
])("a customer called Total loads, with a note: %j", async (content, rules, line) => {
  const { rows, refusal, notes } = await read(content, rules);
  expect([rows.length, refusal]).toEqual([content.length - 1, undefined]);
  expect(notes).toEqual([`Taken for a row, though labelled like a total: line ${line}.`]);
});
