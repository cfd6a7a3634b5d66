// What number formats mean, and a workbook as a real spreadsheet program saves it.
import fs from "node:fs";
import { expect, test } from "vitest";
import { column, infer, read, rowsOf } from "./read.js";
import { formatted } from "./xlsx.js";

const as = (type) => ({ schema: [column("a", type)] });
const [DOLLARS, EUROS] = ['"$"#,##0.00_);\\("$"#,##0.00\\)', "#,##0.00\\ [$€-407]"];

test.each([
  [1.5, 46, "STRING", "36:00:00"],
  [1, "[h]:mm", "STRING", "24:00:00"],
  [-0.0625, "[mm]:ss", "STRING", "-01:30:00"],
  [1.25, 20, "STRING", "30:00:00"],
  [45_750.5, "h:mm", "TIMESTAMP", "2025-04-03 12:00:00"],
  [5_011_234, "00000\\-0000", "STRING", "00501-1234"],
  [5_011_234, "00000\\-0000", "INT64", "5011234"],
  [5_011_234, "[<=99999]00000;00000\\-0000", "STRING", "00501-1234"],
  [123_456, "000\\.000", "NUMERIC", "123456"],
  [301_234, '"0"#', "STRING", "0301234"],
  [3.2, "000.00", "STRING", "003.20"],
  [3.25, "00000", "STRING", "3.25"],
  [1234, "#,##0", "STRING", "1234"],
  [-7.2, DOLLARS, "NUMERIC", "-7.2"],
  [5, "[$CHF-807] 0", "INT64", "5"],
  [5, "0 [$Ft-40E]", "NUMERIC", "5"],
  [5, "0.00 [$kr.-406]", "NUMERIC", "5"],
])("%j in the format %j, in a %s column, is %j", async (value, format, type, expected) => {
  expect(await rowsOf(formatted([value, format]), as(type))).toEqual([[expected]]);
});

test.each(["DATE", "TIMESTAMP", "NUMERIC"])("a duration is no %s", async (type) => {
  expect((await read(formatted([2, 46]), as(type))).findings).toMatchObject([{ value: "48:00:00" }]);
});

test("two currency formats give what two signs give in a CSV", async () => {
  const [book, csv] = [formatted([5, DOLLARS], [5, EUROS]), ["a", "$5", "€5"]];
  const { refusal, findings } = await read(csv, as("NUMERIC"));
  expect(refusal.problem).toContain("$ and €");
  expect(await read(book, as("NUMERIC"))).toMatchObject({ refusal, findings });
  expect(await infer(book)).toEqual(await infer(csv));
});

test.each([
  [
    [5, 44],
    [5, '0.00\\ "€"'],
  ],
  [[5, DOLLARS], "€5"],
  [
    [5, "0.00\\ \\z\\ł"],
    [5, "\\£0"],
  ],
  [
    [5, '0 "CHF"'],
    [5, "[$EUR] 0"],
  ],
  [
    [5, "0 [$Ft-40E]"],
    [5, "0 [$lei-418]"],
  ],
  ["USD 5", [5, "[$CHF-807] 0"]],
])("%j and %j are two currencies", async (...cells) => {
  expect((await read(formatted(...cells), as("NUMERIC"))).refusal.problem).toContain("mixes the currencies");
});

test("one currency in several formats, or none, is no mix", async () => {
  const book = formatted([1, DOLLARS], [2, "[$$-409]0"], [3, "0\\ _€"], [4, "[$-407]0"], "$5");
  expect((await rowsOf(book, as("NUMERIC"))).flat()).toEqual(["1", "2", "3", "4", "5"]);
});

test("with no schema, durations and codes are text, and whole amounts are NUMERIC", async () => {
  const typeOf = async (cell) => (await infer(formatted(cell))).schema[0].type;
  const cells = [
    [2, 46],
    [123_456_789, "00000\\-0000"],
    [5, DOLLARS],
  ];
  expect(await Promise.all(cells.map(typeOf))).toEqual(["STRING", "STRING", "NUMERIC"]);
});

test("a workbook saved by LibreOffice Calc 7.4", async () => {
  const book = fs.readFileSync(new URL("libreoffice.xlsx", import.meta.url));
  const { rows, findings } = await read(book, {
    schema: [column("kind", "STRING"), column("value", "STRING")],
  });
  expect(Object.fromEntries(rows)).toEqual({
    date: "2025-04-03",
    "long date": "2025-04-03",
    moment: "2025-04-03 14:30:05",
    time: "14:30:00",
    duration: "36:00:00",
    "custom duration": "36:45:00",
    minutes: "01:30:00",
    "negative duration": "-01:30:00",
    "summed times": "30:00:00",
    percent: "0.155",
    dollars: "$1234.5",
    accounting: "-$7.2",
    euros: "€5",
    francs: "5",
    "no sign": "5",
    zip: "00501",
    "zip+4": "00501-1234",
    ssn: "012-34-5678",
    phone: "(212) 555-0123",
    invoice: "INV-0042",
    fraction: "1.75",
    scientific: "120000000000",
    thousands: "1234567",
    text: "007",
    bool: "TRUE",
    sum: "0.3",
    zero: "0",
    joined: "ab",
    test: "TRUE",
    "date formula": "2025-04-04",
    lines: "a\nb & <c> _x0041_",
    hidden: "3",
    rich: "plain bold",
  });
  expect(findings.map(({ value }) => value)).toEqual(["#### (a date before 1900)", undefined, "#DIV/0!"]);
  const hidden = await read(book, { schema: [column("price", "NUMERIC")] });
  expect(hidden.refusal.problem).toContain("$ and €");
});
