import { digest } from "./digest.ts";
import type { StoredObject } from "./ports.ts";
import type { Counts, Finding } from "./reading.ts";

/** One generation of one object in the incoming bucket. */
export interface UploadRef {
  id: string;
  bucket: string;
  name: string;
  generation: string;
}

export function uploadRef(bucket: string, name: string, generation: string): UploadRef {
  return { id: digest(bucket, name, generation), bucket, name, generation };
}

export interface Details {
  /** Why the upload as a whole was turned away. */
  refusal?: Finding;
  /** The first findings. `list` is an object of the work bucket that holds them all. */
  findings?: Finding[];
  list?: string;
  /** An object beside it that holds the bad lines themselves, to be corrected. */
  rejects?: string | undefined;
  /** And one that holds the first of them as an Excerpt, to be shown. */
  excerpt?: string;
  /** The rejects files of its earlier readings. */
  formerRejects?: string[];
  /** Set on a rejects file that was turned away for its original's sake, and not for anything in it. */
  isOrphan?: boolean;
  /** The upload whose retraction took this rejects file along, and whose restoration brings it back. */
  retractedWith?: string | undefined;
  /** Where its rows go, if the load has no schema. */
  table?: string;
  notes?: string[];
  /** An earlier upload with the same bytes. */
  sameAs?: { id: string; name: string };
  replacedBy?: string;
  /** Shorter generations of the same file, which this one replaces whatever `repeats` says. */
  grewFrom?: string[] | undefined;
  /** The generations that this very file was under earlier names. */
  renamedFrom?: string[] | undefined;
  /** Set on one that was skipped for being `sameAs` under another name. */
  isRenamed?: boolean;
}

/** An upload, and what has become of it. */
export interface Outcome extends UploadRef {
  status: "loaded" | "rejected" | "skipped" | "replaced" | "retracted" | "unmatched";
  created: string;
  updated: string;
  sizeBytes: number;
  sha256: string | null;
  eventId: string | null;
  eventType: string | null;
  /** Who retracted or restored it, and why. */
  changedBy: string | null;
  reason: string | null;
  counts: Counts;
  details: Details;
}

/** Some uploads as they stand, by id. */
export type Known = Map<string, Outcome>;

/** What is known of an upload before it is read. */
export function unreadOutcome(
  bucket: string,
  object: Omit<StoredObject, "metadata">,
): Omit<Outcome, "status"> {
  const { name, generation, created, updated, sizeBytes } = object;
  const counts = { read: 0, good: 0, bad: 0, skipped: 0 };
  const unknown = {
    sha256: null,
    eventId: null,
    eventType: null,
    changedBy: null,
    reason: null,
    counts,
    details: {},
  };
  return { ...uploadRef(bucket, name, generation), created, updated, sizeBytes, ...unknown };
}

/** Whether `alert` must hear of it. */
export function needsAlert({ status, counts, changedBy }: Outcome): boolean {
  return status === "rejected" || (status === "loaded" && counts.bad > 0 && changedBy === null);
}

/** Oldest first. Generations only break ties, since Cloud Storage does not promise that they rise. */
export function byAge(a: Pick<Outcome, "created" | "generation">, b: typeof a): number {
  return Date.parse(a.created) - Date.parse(b.created) || Number(a.generation) - Number(b.generation);
}
