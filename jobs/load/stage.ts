// Gives each upload its outcome, and singles out a file that kills the job.
import { takes } from "../../core/pipeline/match.ts";
import { ABSENT, GREW_FROM, RENAMED_FROM } from "../../core/ports.ts";
import type { Finding } from "../../core/reading.ts";
import type { Request } from "../../core/records/inbox.ts";
import { collect } from "../../core/streams.ts";
import { type Outcome, unreadOutcome, type UploadRef } from "../../core/upload.ts";
import type { Job } from "../job.ts";
import { Destinations } from "./destinations.ts";
import { readInto } from "./read.ts";

const DEATHS_ALLOWED = 2;

const MISSING: Finding = {
  problem: "This file is not in the incoming bucket.",
  remedy: "Check its name, or upload it again.",
};

const SHORTER =
  "This file was read once before, when it was shorter. What loaded then counts until the corrected file takes its place.";

export class Stager {
  readonly destinations: Destinations;
  metKiller = false;
  readonly #job: Job;
  readonly #marks: string[];

  /** An attempt marks the file that it is reading. A mark left behind means that it died there. */
  static async open(job: Job): Promise<Stager> {
    const marks = await collect(job.work.list(`scratch/reading/${job.run}/`));
    return new Stager(
      job,
      marks.map(({ name }) => name),
    );
  }

  private constructor(job: Job, marks: string[]) {
    this.destinations = new Destinations(job);
    this.#job = job;
    this.#marks = marks;
  }

  async stage(upload: UploadRef, request: Request): Promise<Outcome> {
    const { incoming, work, pipeline, platform, run, attempt, signal } = this.#job;
    const object =
      upload.generation === ABSENT ? undefined : await incoming.stat(upload.name, upload.generation);
    const missing = { ...upload, created: request.filed, updated: request.filed, sizeBytes: 0 };
    const unread: Outcome = {
      ...unreadOutcome(incoming.name, object ?? missing),
      status: "rejected",
      eventId: request.event?.id ?? null,
      eventType: request.event?.type ?? null,
    };
    if (!object) return { ...unread, details: { refusal: MISSING } };
    if (!takes(pipeline, upload.name)) return { ...unread, status: "unmatched" };
    const destination = await this.destinations.of(upload.name);
    if ("problem" in destination) return { ...unread, details: { refusal: destination } };

    const prefix = `scratch/reading/${run}/${upload.id}.`;
    if (this.#marks.filter((mark) => mark.startsWith(prefix)).length >= DEATHS_ALLOWED) {
      this.metKiller = true;
      const problem = "The load job died twice while reading this file.";
      const remedy = `Split it if it is very large. Or, instead of uploading it again, try it as it is: ${platform.command(`rerun ${upload.id}`)}`;
      return { ...unread, details: { refusal: { problem, remedy } } };
    }
    await work.write(prefix + attempt.id, "");
    const read = await readInto(this.#job, unread, destination).catch(async (error: unknown) => {
      // A bucket's failure is not the file's doing. Running out of time is, and so is breaking intake.
      const isFilesDoing = signal.aborted || error instanceof RangeError || error instanceof TypeError;
      if (!isFilesDoing) await work.delete(prefix + attempt.id);
      throw error;
    });
    await work.delete(prefix + attempt.id);
    const grewFrom = object.metadata[GREW_FROM]?.split(",");
    const renamedFrom = object.metadata[RENAMED_FROM]?.split(",");
    const notes = grewFrom && !read.status ? [...(read.details?.notes ?? []), SHORTER] : read.details?.notes;
    return { ...unread, ...read, details: { ...read.details, notes, grewFrom, renamedFrom } };
  }
}
