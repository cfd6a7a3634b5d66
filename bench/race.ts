// Runs contenders on the same files, one at a time, and checks every export.
import { airflow } from "./contenders/airflow.ts";
import { dlt } from "./contenders/dlt.ts";
import { dropline } from "./contenders/dropline.ts";
import { floor } from "./contenders/floor.ts";
import { checkExport, SAMPLE, type Sales } from "./data.ts";
import type { Measure } from "./measure.ts";
import { remove, scratch } from "./places.ts";
import { printResults, type Results } from "./report.ts";

export const CONTENDERS = { dropline, floor, dlt, airflow };
export type Name = keyof typeof CONTENDERS;

/** Airflow is stopped after its turn, since even idle it would take time from the others. */
export async function race(sales: Sales, names: Name[], runs: number): Promise<Results> {
  const results: Results = new Map();
  const notes = [];
  for (const name of names) {
    const contender = await CONTENDERS[name]();
    async function runOn({ files, totals }: Sales): Promise<Measure> {
      const folder = scratch();
      const outcome = await contender.run(files, folder);
      checkExport(name, outcome.exported, totals);
      remove(folder);
      return outcome;
    }
    // Not counted: it brings the contender's code into the disk cache, and wakes Airflow's workers.
    await runOn(SAMPLE);
    const measures = [];
    for (let run = 0; run < runs; run++) measures.push(await runOn(sales));
    results.set(name, measures);
    if (contender.note) notes.push(contender.note);
    await contender.close?.();
  }
  if (results.size > 0) printResults(results);
  for (const note of notes) console.log(`  ${note}`);
  return results;
}
