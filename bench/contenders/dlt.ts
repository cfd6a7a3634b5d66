// A dlt script, from the process's start to its exit. peers/dlt_job.py says which route it takes.
import fs from "node:fs";
import path from "node:path";
import { timed } from "../measure.ts";
import { PEERS, pythonEnv, pythonWith } from "../places.ts";
import { asPeer, type Contender } from "./contender.ts";

export async function dlt(): Promise<Contender> {
  const python = await pythonWith("dlt");
  return {
    run: (files, folder) =>
      asPeer(files, folder, (job) => {
        fs.writeFileSync(path.join(folder, "job.json"), JSON.stringify(job));
        const env = { ...pythonEnv(folder), RUNTIME__DLTHUB_TELEMETRY: "false" };
        return timed({ words: [python, path.join(PEERS, "dlt_job.py"), "job.json"], cwd: folder, env });
      }),
  };
}
