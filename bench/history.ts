// Small drops onto a long history, beside the bare sum over the very same table.
import fs from "node:fs";
import path from "node:path";
import { drop, dropMany, init } from "./contenders/dropline.ts";
import { bareDuckDb } from "./contenders/floor.ts";
import { addTo, checkExport, type Sales, smallFiles } from "./data.ts";
import type { Measure } from "./measure.ts";
import { CACHE, cached, remove, scratch } from "./places.ts";
import type { Results } from "./report.ts";

export const BARE_SUM = "its sum alone";

export async function ontoHistory(
  { small, large }: Record<"small" | "large", Sales>,
  { runs, rebuild }: { runs: number; rebuild: boolean },
): Promise<Results> {
  const name = `history-${small.files.length}-${large.rows}`;
  if (rebuild) remove(path.join(CACHE, name));
  const built = await cached(name, async (folder) => {
    await init(folder);
    // The small files go first, so that the large one is summed only once.
    await dropMany(small.files, folder);
    await drop(large.files, folder);
  });
  // The project's own files are written anew, in case the product has changed them.
  const project = scratch();
  await init(project);
  const state = (folder: string): string => path.join(folder, ".dropline");
  fs.cpSync(state(built), state(project), { recursive: true, preserveTimestamps: true });

  const next = await smallFiles(1);
  const totals = addTo(new Map(small.totals), large.totals);
  const measures = { dropline: [] as Measure[], floor: [] as Measure[], [BARE_SUM]: [] as Measure[] };
  // The first run is not counted, since it pays for the copy.
  for (let run = 0; run <= runs; run++) {
    const ours = await drop(next.files, project);
    checkExport("dropline", ours.exported, addTo(totals, next.totals));
    const bare = await bareDuckDb(path.join(state(project), "warehouse.duckdb"), [], scratch());
    checkExport("floor", bare.exported, totals);
    if (run === 0) continue;
    measures.dropline.push(ours);
    measures.floor.push(bare);
    measures[BARE_SUM].push({ seconds: bare.sumSeconds, peakBytes: NaN });
  }
  remove(project);
  return new Map(Object.entries(measures));
}
