// A file that is renamed in the local folder is a new upload, but its rows stay with the one that loaded them.
import type { Known, Outcome } from "./upload.ts";

/** The upload that holds this very file's rows under another name. Either may have been read first. */
export function formerSelf(upload: Outcome, known: Known): Outcome | undefined {
  const became = (one: Outcome, other: Outcome): boolean =>
    other.details.renamedFrom?.includes(one.generation) === true;
  for (const other of known.values()) {
    if (other.sha256 !== upload.sha256 || !(became(other, upload) || became(upload, other))) continue;
    // Renamed so as to go to another table, it is wanted there.
    if (other.details.table !== upload.details.table) continue;
    if (other.status === "loaded" || other.status === "retracted") return other;
  }
  return undefined;
}
