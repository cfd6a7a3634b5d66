import fs from "node:fs";
import path from "node:path";
import { Mistake } from "../../core/errors.ts";
import { readChunks } from "../../core/files.ts";
import { oneLine } from "../../core/text.ts";
import { runsFor } from "../events.ts";
import { followAndReport } from "../report.ts";
import { type DataOptions, inWorkspace } from "../workspace.ts";

export function drop(files: string[], options: DataOptions): Promise<number> {
  checkFiles(files);
  return inWorkspace(options, async (workspace) => {
    // One after another, so that their age is their order on the command line.
    const objects = [];
    for (const file of files)
      objects.push(
        await workspace.platform.incoming.write(path.basename(file), readChunks(fs.openSync(file, "r"))),
      );
    return followAndReport(workspace, await runsFor(workspace, objects), options);
  });
}

/** Before any is uploaded, so that correcting the command counts none twice. */
function checkFiles(files: string[]): void {
  const seen = new Map<string, string>();
  for (const file of files) {
    const name = path.basename(file);
    if (!fs.existsSync(file)) throw new Mistake(`There is no file ${file}.`);
    if (!fs.statSync(file).isFile())
      throw new Mistake(`${file} is not a file. For a folder, name the files in it.`);
    try {
      fs.accessSync(file, fs.constants.R_OK);
    } catch (cause) {
      throw new Mistake(`You have no permission to read ${file}.`, { cause });
    }
    if (/[\r\n]/.test(name)) throw new Mistake(`${oneLine(file)} has a line break in its name. Rename it.`);
    if (seen.has(name))
      throw new Mistake(`${seen.get(name)} and ${file} have the same name. Drop them one after the other.`);
    seen.set(name, file);
  }
}
