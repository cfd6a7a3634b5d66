// All that the ledger knows which bears on some uploads.
import { markOf, marksFor } from "../rejects.ts";
import { type Entry, latest } from "./entry.ts";
import type { Ledger } from "./ledger.ts";

/** The newest entries of those alike, of their rejects files, originals and other names, and so on from those. */
export async function related(
  ledger: Ledger,
  uploads: { name: string; sha256?: string | null }[],
): Promise<Map<string, Entry>> {
  // Each is fetched only when needed, so a round with no rejects file in sight makes one query.
  let rejectsFiles: Entry[] | undefined;
  let originals: Entry[] | undefined;
  for (let subjects = uploads; ;) {
    const known = latest(await ledger.alike(subjects));
    const written = new Set([...known.values()].flatMap(marksFor));
    const named = [...subjects, ...known.values()].flatMap(({ name }) => markOf(name) ?? []);
    const unexplained = new Set(named.filter((mark) => !written.has(mark)));
    const marks = new Set([...written, ...named]);
    if (marks.size > 0) rejectsFiles ??= await ledger.containing("name", "rejects-");
    if (unexplained.size > 0) originals ??= await ledger.containing("details", '"rejects":"');
    const names = new Set(subjects.map(({ name }) => name));
    const more = [
      ...[...known.values()].flatMap((entry) =>
        entry.details.isRenamed && entry.details.sameAs ? [entry, entry.details.sameAs] : [],
      ),
      ...(rejectsFiles ?? []).filter(({ name }) => marks.has(markOf(name) ?? "")),
      ...(originals ?? []).filter((entry) => marksFor(entry).some((mark) => unexplained.has(mark))),
    ].filter(({ name }) => !names.has(name));
    if (more.length === 0) return known;
    subjects = [...subjects, ...more];
  }
}
