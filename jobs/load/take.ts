// Reads the uploads that requests ask for, oldest request first, for as long as there is time.
import { unrecorded } from "../../core/backfill.ts";
import { wantsReading } from "../../core/decide.ts";
import { ABSENT } from "../../core/ports.ts";
import type { Request } from "../../core/records/inbox.ts";
import type { Ledger } from "../../core/tables/ledger.ts";
import { related } from "../../core/tables/related.ts";
import { count } from "../../core/text.ts";
import { type Outcome, type UploadRef, uploadRef } from "../../core/upload.ts";
import type { Job } from "../job.ts";
import type { Stager } from "./stage.ts";

export interface Taken {
  request: Request;
  /** What reading its uploads gave. One that the ledger has settled is not read. */
  read: Outcome[];
  /** False for a backfill that has more to load. */
  isWhole: boolean;
}

/** Keeps the ledger's entries for one transaction inside BigQuery's 10 MB request. */
const MAX_UPLOADS = 1000;

export async function take(job: Job, requests: Request[], ledger: Ledger, stager: Stager): Promise<Taken[]> {
  const known = await related(
    ledger,
    requests.flatMap(({ name }) => (name ? { name } : [])),
  );
  const lastOpening = Date.parse(job.attempt.started) + (job.pipeline.load.timeout * 1000) / 2;
  const outcomes = new Map<string, Outcome>();
  // A file that killed two attempts is recorded at once, since the next file may do the same.
  const mustStop = ({ name }: UploadRef): boolean =>
    stager.metKiller ||
    !stager.destinations.hasRoomFor(name) ||
    outcomes.size === MAX_UPLOADS ||
    (outcomes.size > 0 && Date.now() > lastOpening);

  const taken: Taken[] = [];
  for (const request of requests) {
    if (request.correction) {
      if (!stager.destinations.hasRoomFor(request.correction.name)) return taken;
      const destination = await stager.destinations.of(request.correction.name);
      // One that cannot be made is applied as nothing, or it would hold up every other table.
      if ("problem" in destination)
        job.log(`No ${request.correction.action}: ${destination.problem}`, "WARNING");
      else destination.isCorrected = true;
      const correction = "problem" in destination ? undefined : request.correction;
      taken.push({ request: { ...request, correction }, read: [], isWhole: true });
      continue;
    }
    const uploads = (await uploadsOf(job, request, ledger)).filter(({ id }) => wantsReading(id, known));
    const read: Outcome[] = [];
    for (const upload of uploads) {
      if (!outcomes.has(upload.id) && mustStop(upload))
        return read.length > 0 ? [...taken, { request, read, isWhole: false }] : taken;
      const outcome = outcomes.get(upload.id) ?? (await stager.stage(upload, request));
      outcomes.set(upload.id, outcome);
      read.push(outcome);
      await job.progress(
        `read ${count(outcomes.size, "upload")}${uploads.length > 1 ? `, ${uploads.length - read.length} to go` : ""}`,
      );
    }
    taken.push({ request, read, isWhole: true });
  }
  return taken;
}

async function uploadsOf(
  { incoming, pipeline }: Job,
  request: Request,
  ledger: Ledger,
): Promise<UploadRef[]> {
  const { name, backfill, filed } = request;
  if (backfill !== undefined) {
    // What came after the request has an event of its own, and could keep the backfill from ever ending.
    const objects = (await unrecorded(incoming, ledger, pipeline, backfill)).filter(
      ({ created }) => created <= filed,
    );
    return objects.map((object) => uploadRef(incoming.name, object.name, object.generation));
  }
  if (!name) return [];
  return [
    uploadRef(incoming.name, name, request.generation ?? (await incoming.stat(name))?.generation ?? ABSENT),
  ];
}
