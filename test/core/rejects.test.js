// What becomes of a rejects file, in each order of events.
import { describe, expect, test } from "vitest";
import { decide, objection, wantsReading } from "../../core/decide.ts";

const mark = (number) => `march.rejects-${String(number).padStart(12, "0")}.csv`;

/** The upload of this age. It is march.csv, unless it is the rejects file `of` another. */
const upload = (
  age,
  { of, name = of ? mark(of) : "march.csv", good = 1, status = "loaded", ...more } = {},
) => ({
  id: `u${age}`,
  name,
  status,
  generation: String(age),
  created: new Date(age * 1000).toISOString(),
  sha256: more.bytes ?? `bytes ${age}`,
  changedBy: null,
  counts: { good, bad: 1 },
  details: { rejects: `rejects/sales/${mark(more.reading ?? age)}`, ...more.details },
});
const [retract, restore] = ["retract", "restore"].map((action) => (age) => ({
  action,
  uploadId: `u${age}`,
  by: "Ann",
}));

function play(repeats, steps) {
  const known = new Map();
  for (const step of steps)
    for (const outcome of decide([step], known, repeats)) known.set(outcome.id, outcome);
  return known;
}

const [WHOLE, MENDED, TWICE_MENDED] = [upload(1), upload(2, { of: 1 }), upload(3, { of: 2 })];
const CHAIN = [WHOLE, MENDED, TWICE_MENDED];
const REJECTED = upload(1, { status: "rejected" });

test.each([
  [
    "a new original replaces the chain",
    "replace",
    [...CHAIN, upload(4)],
    "replaced replaced replaced loaded",
  ],
  [
    "it comes after the new original",
    "replace",
    [WHOLE, upload(2), upload(3, { of: 1 })],
    "replaced loaded replaced",
  ],
  [
    "a rejected original replaces nothing",
    "replace",
    [WHOLE, MENDED, upload(3, { status: "rejected" })],
    "loaded loaded rejected",
  ],
  [
    "it comes again, renamed",
    "replace",
    [...CHAIN, upload(4, { name: `x/${mark(1)} (1)` })],
    "loaded replaced replaced loaded",
  ],
  [
    "it comes again",
    "skip",
    [WHOLE, MENDED, upload(3, { of: 1, bytes: "bytes 2" })],
    "loaded loaded skipped",
  ],
  [
    "it comes again",
    "append",
    [WHOLE, MENDED, upload(3, { of: 1, bytes: "bytes 2" })],
    "loaded loaded skipped",
  ],
  ["a namesake of the original comes", "append", [WHOLE, MENDED, upload(3)], "loaded loaded loaded"],
  [
    "the original grows",
    "append",
    [WHOLE, MENDED, upload(3, { details: { grewFrom: ["1"] } })],
    "replaced replaced loaded",
  ],
  [
    "its original had no good line",
    "replace",
    [upload(1, { good: 0 }), MENDED, upload(3)],
    "loaded replaced loaded",
  ],
  [
    "it is all of a newer original",
    "replace",
    [WHOLE, upload(2, { good: 0 }), TWICE_MENDED],
    "replaced loaded loaded",
  ],
  ["the original is retracted", "append", [...CHAIN, retract(1)], "retracted retracted retracted"],
  ["the original is restored", "skip", [...CHAIN, retract(1), restore(1)], "loaded loaded loaded"],
  [
    "it was retracted by itself",
    "append",
    [...CHAIN, retract(3), retract(1), restore(1)],
    "loaded loaded retracted",
  ],
  ["it comes after the retraction", "append", [WHOLE, retract(1), MENDED], "retracted rejected"],
  [
    "its original is back in another's place",
    "replace",
    [WHOLE, retract(1), upload(2), retract(2), restore(1), upload(3, { of: 1 })],
    "loaded retracted loaded",
  ],
  ["its original was rejected", "append", [REJECTED, MENDED, upload(3)], "rejected rejected loaded"],
  ["its original was rejected", "replace", [REJECTED, MENDED, upload(3)], "rejected rejected loaded"],
  [
    "its original was read again",
    "append",
    [REJECTED, upload(1, { reading: 9 }), MENDED, upload(3, { of: 9 })],
    "loaded rejected loaded",
  ],
  [
    "it is renamed into another table",
    "append",
    [WHOLE, upload(2, { of: 1, details: { table: "raw.other" } }), retract(1)],
    "retracted loaded",
  ],
])("when %s, under %s", (_, repeats, steps, statuses) => {
  expect([...play(repeats, steps).values()].map(({ status }) => status).join(" ")).toBe(statuses);
});

const statusesAfter = (repeats, steps) =>
  [...play(repeats, steps).values()].map(({ status }) => status).join(" ");

describe.each(["skip", "append", "replace"])("under %s", (repeats) => {
  test("a later upload with its mark replaces it and its own rejects files", () => {
    expect(statusesAfter(repeats, [...CHAIN, upload(4, { of: 1 })])).toBe("loaded replaced replaced loaded");
    expect(statusesAfter(repeats, [WHOLE, upload(4, { of: 1 }), MENDED])).toBe("loaded loaded replaced");
  });

  test("its copy is skipped, replaces nothing, and brings no rejects file of its own", () => {
    const copy = upload(4, { of: 1, bytes: "bytes 2" });
    expect(statusesAfter(repeats, [WHOLE, MENDED, copy, upload(5, { of: 2 }), upload(6, { of: 4 })])).toBe(
      "loaded loaded skipped loaded rejected",
    );
  });

  test("it is not restored beside a later one", () => {
    const known = play(repeats, [WHOLE, MENDED, retract(2), upload(3, { of: 1 })]);
    expect(objection(restore(2), known, repeats)).toMatch(/u3.* counts in its place/);
  });
});

test("under skip, equal rejects files are twins only if their originals are", () => {
  const mended = [upload(3, { of: 1, bytes: "same" }), upload(4, { of: 2, bytes: "same" })];
  const deeper = [upload(5, { of: 3, bytes: "rest" }), upload(6, { of: 4, bytes: "rest" })];
  expect(statusesAfter("skip", [WHOLE, upload(2, { name: "n.csv" }), ...mended, ...deeper])).not.toMatch(
    "skipped",
  );
  const allBad = [1, 2].map((age) => upload(age, { good: 0, bytes: "bad" }));
  expect(statusesAfter("skip", [...allBad, ...mended])).toBe("loaded loaded loaded skipped");
});

test("the rejects file of a skipped copy is turned away, and the one to mend is named", () => {
  const known = play("skip", [WHOLE, upload(2, { name: "n.csv", bytes: "bytes 1" }), upload(3, { of: 2 })]);
  expect(known.get("u3")).toMatchObject({
    status: "rejected",
    details: { refusal: { remedy: expect.stringContaining(mark(1)) } },
  });
});

test("it is not restored without its original", () => {
  expect(objection(restore(2), play("append", [...CHAIN, retract(1)]), "append")).toMatch(
    /bad lines of march.csv .* retracted/,
  );
});

test("a rejected upload is not read again once its rejects file has brought all of its lines", () => {
  expect(wantsReading("u1", play("append", [upload(1, { status: "rejected", good: 0 }), MENDED]))).toBe(
    false,
  );
});
