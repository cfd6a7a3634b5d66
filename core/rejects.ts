// Which upload a rejects file came from. The mark in its name is the only link, since people edit the rest.
import path from "node:path";
import type { Finding } from "./reading.ts";
import type { Known, Outcome } from "./upload.ts";

/** Anywhere in the base name, so that a download saved as `… (1).csv` keeps it. */
export function markOf(name: string | undefined): string | undefined {
  return name?.includes("rejects-") ? /rejects-([\da-f]{12})[^/]*$/.exec(name)?.[1] : undefined;
}

/** Whether two uploads are the same rejects file, mended more or less far. */
export function shareMark(one: Outcome, other: Outcome): boolean {
  const mark = markOf(one.name);
  return mark !== undefined && mark === markOf(other.name) && one.details.table === other.details.table;
}

/** The marks of the rejects files that have been written for an upload. */
export function marksFor({ details }: Outcome): string[] {
  return [details.rejects, ...(details.formerRejects ?? [])].flatMap((name) => markOf(name) ?? []);
}

/** Deciding compares every pair of uploads, which must not cost a search each. */
const originIds = new WeakMap<Outcome, string>();

export function originOf(upload: Outcome, known: Known): Outcome | undefined {
  const mark = markOf(upload.name);
  if (!mark) return undefined;
  // Renamed so as to go to another table, its rows have nothing to do with the original's.
  const isOrigin = (other: Outcome): boolean =>
    other.details.table === upload.details.table && marksFor(other).includes(mark);
  const origin = known.get(originIds.get(upload) ?? "") ?? [...known.values()].find(isOrigin);
  if (origin) originIds.set(upload, origin.id);
  return origin;
}

/** The upload whose bad lines this one holds, then that one's own, and so on. */
export function originsOf(upload: Outcome, known: Known): Outcome[] {
  const origin = originOf(upload, known);
  return origin ? [origin, ...originsOf(origin, known)] : [];
}

/** An upload's rejects files and theirs, each after the one that it came from. */
export function rejectsOf<T extends Outcome>(upload: Outcome, known: Map<string, T>): T[] {
  if (marksFor(upload).length === 0) return [];
  return [...known.values()]
    .map((other) => ({ other, origins: originsOf(other, known) }))
    .filter(({ origins }) => origins.some(({ id }) => id === upload.id))
    .sort((a, b) => a.origins.length - b.origins.length)
    .map(({ other }) => other);
}

/** A second reading writes another rejects file, and someone may still have the first. */
export function withFormerRejects(upload: Outcome, prior: Outcome | undefined): Outcome {
  const { rejects, formerRejects = [] } = prior?.details ?? {};
  const former = [...formerRejects, ...(rejects ? [rejects] : [])];
  return former.length > 0 ? { ...upload, details: { ...upload.details, formerRejects: former } } : upload;
}

/** Why a rejects file must not count: it would stand without the rest of its original, or count twice. */
export function refusalOf(upload: Outcome, known: Known): Finding | undefined {
  const origins = originsOf(upload, known);
  const holds = ({ name, id }: Outcome): string => `It holds the bad lines of ${name} (${id})`;
  for (const origin of origins) {
    const { name, status, counts } = origin;
    if (status === "retracted" || status === "replaced") {
      const first = status === "retracted" ? "Restore that and upload this again, or upload" : "Upload";
      return { problem: `${holds(origin)}, which was ${status}.`, remedy: `${first} all of ${name} again.` };
    }
    if (status === "skipped") {
      const twin = known.get(origin.details.sameAs?.id ?? "");
      const rejects = twin?.status === "loaded" ? twin.details.rejects : undefined;
      return {
        problem: `${holds(origin)}, which was skipped as a copy of ${twin?.name ?? "an earlier upload"}.`,
        remedy: rejects
          ? `Unless that has been done, make the corrections in ${path.posix.basename(rejects)}, and upload that.`
          : `Make the corrections in ${name}, and upload all of it again, once no copy of it counts.`,
      };
    }
    if (status === "rejected" && counts.good > 0) {
      return {
        problem: `${holds(origin)}, whose good lines do not count, as it was rejected.`,
        remedy: `Make the corrections in ${name}, and upload all of it again.`,
      };
    }
  }
  const [origin] = origins;
  if (!origin || markOf(origin.details.rejects) === markOf(upload.name)) return undefined;
  const { rejects } = origin.details;
  return {
    problem: `${holds(origin)}, which has been read again since.`,
    remedy: rejects
      ? `Correct its newer rejects file, ${path.posix.basename(rejects)}, and upload that.`
      : "Do not upload it again: that reading left no lines to correct.",
  };
}
