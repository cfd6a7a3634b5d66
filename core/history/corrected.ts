// Whether an upload's bad lines have been made good since, so that nobody is told to upload them once more.
import { isCounting, wantsReading } from "../decide.ts";
import type { Warehouse } from "../ports.ts";
import { marksFor, rejectsOf } from "../rejects.ts";
import { type Entry, latest } from "../tables/entry.ts";
import { needsAlert } from "../upload.ts";
import { searchLedger, successorsOf } from "./search.ts";
import type { Upload } from "./uploads.ts";

/** The later upload that stands for a rejected one, or for the lines that a loaded one left out. */
export async function correctorOf(warehouse: Warehouse, upload: Upload): Promise<Entry | undefined> {
  if (!("details" in upload) || !needsAlert(upload)) return undefined;
  const family = [upload];
  for (const member of family) {
    for (const mark of marksFor(member)) {
      const files = await searchLedger(warehouse, [{ name: upload.pipeline }], { text: `rejects-${mark}` });
      family.push(...files.filter((file) => !family.some(({ id }) => id === file.id)));
    }
  }
  const mended = rejectsOf(upload, latest(family));
  const counting = mended.find(isCounting);
  if (counting || upload.status === "loaded") return counting;
  const successors = await successorsOf(warehouse, upload);
  return [...successors, ...mended].find((other) => !wantsReading(upload.id, latest([upload, other])));
}
