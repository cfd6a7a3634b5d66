// Files that are renamed by hand in the local incoming folder.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { sales } from "../support/folder.js";
import { World } from "../support/world.js";

function open(change) {
  const world = new World(change);
  const at = (name) => world.path(`.dropline/buckets/incoming/${name}`);
  let time = 1e9;
  const find = async (name) => ({
    bucket: "incoming",
    name,
    generation: (await world.platform.incoming.stat(name)).generation,
  });
  const notice = async (name) => {
    const upload = await find(name);
    await world.deliver(upload);
    return upload;
  };
  /** Dated back, so that it has settled. */
  const write = (name, ...lines) => {
    world.write(path.relative(world.root, at(name)), sales(...lines));
    fs.utimesSync(at(name), ++time, time);
    return name;
  };
  const move = (from, to) => {
    fs.mkdirSync(path.dirname(at(to)), { recursive: true });
    fs.renameSync(at(from), at(to));
    return notice(to);
  };
  return { world, at, find, notice, write, move, put: (...file) => notice(write(...file)) };
}

test.for(["append", "replace", "skip"])(
  "under %s, a renamed file counts once, and so does what it grows into",
  async (repeats) => {
    const { world, put, move } = open(({ load }) => (load.repeats = repeats));
    await put("a.csv", "A,P,1,1");
    await move("a.csv", "b.csv");
    await move("b.csv", "old/c.csv");
    expect([world.totals(), (await world.mails()).length]).toEqual([["A,P,1,1"], 1]);
    await put("old/c.csv", "A,P,1,1", "B,P,1,1");
    expect([world.totals(), await world.statuses()]).toEqual([
      ["A,P,1,1", "B,P,1,1"],
      ["a.csv replaced", "b.csv skipped", "old/c.csv skipped", "old/c.csv loaded"],
    ]);
  },
);

test("a rename does not undo a retraction, and the retracted file is not restored beside its longer self", async () => {
  const { world, put, move } = open();
  const first = await put("a.csv", "A,P,1,1");
  await world.correct("retract", first);
  await world.execute();
  await move("a.csv", "b.csv");
  expect(world.totals()).toEqual([]);
  await put("b.csv", "A,P,1,1", "B,P,1,1");
  await world.correct("restore", first);
  await world.execute();
  expect(world.totals()).toEqual(["A,P,1,1", "B,P,1,1"]);
});

test("a copy counts, and so does an unmatched or rejected file that is renamed", async () => {
  const { world, at, notice, put, move } = open((_, pipeline) => (pipeline.match = "*.csv"));
  await put("a.txt", "A,P,1,1");
  await move("a.txt", "a.csv");
  fs.cpSync(at("a.csv"), at("copy.csv"), { preserveTimestamps: true });
  await notice("copy.csv");
  await put("bad.csv", "B,P,1,1", "B,P,x,1");
  world.configure(({ load }) => (load.max_bad_rows = 1));
  await move("bad.csv", "better.csv");
  expect(world.totals()).toEqual(["A,P,2,2", "B,P,1,1"]);
});

test("the old name's upload is skipped if it is read last, as by a backfill", async () => {
  const { world, find, write, move } = open();
  const unheard = await find(write("a.csv", "A,P,1,1"));
  await move("a.csv", "b.csv");
  await world.deliver(unheard);
  expect([world.totals(), await world.statuses()]).toEqual([["A,P,1,1"], ["a.csv skipped", "b.csv loaded"]]);
});

test.for([["A,P,1,1"], ["A,P,1,1", "A,P,0,1"]])(
  "a file that takes the name of one that was moved away is a new upload: %s",
  async (lines) => {
    const { world, put, move } = open();
    await put("today.csv", "A,P,1,1");
    await move("today.csv", "done/monday.csv");
    await put("today.csv", ...lines);
    expect([world.totals(), await world.statuses()]).toEqual([
      ["A,P,2,2"],
      ["today.csv loaded", "done/monday.csv skipped", "today.csv loaded"],
    ]);
  },
);
