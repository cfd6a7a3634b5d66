// Files dropped on the page are stored one by one and announced together, so that they share a round and a mail.
import { setTimeout as sleep } from "node:timers/promises";
import { Mistake } from "../../core/errors.ts";
import { isIgnored } from "../../core/pipeline/match.ts";
import type { Body } from "../../core/ports.ts";
import { mapFew } from "../../core/streams.ts";
import { type UploadRef, uploadRef } from "../../core/upload.ts";
import type { Site } from "./site.ts";

const ANSWER_MS = 5000;

export async function store({ platform: { incoming } }: Site, name: string, body: Body): Promise<UploadRef> {
  if (!/^[^/\r\n]+$/.test(name)) throw new Mistake("Give the file a name with no slash and no line break.");
  if (isIgnored(name)) throw new Mistake("Its name is that of a temporary file. Drop the finished one.");
  return uploadRef(incoming.name, name, (await incoming.write(name, body)).generation);
}

export async function announce(site: Site, uploads: Pick<UploadRef, "name" | "generation">[]): Promise<null> {
  const objects = await mapFew(uploads, ({ name, generation }) =>
    site.platform.incoming.stat(name, generation),
  );
  // On a deployment this may wait minutes for Eventarc, and the page need not.
  const announced = site.announce(objects.filter((object) => object !== undefined));
  await Promise.race([announced, sleep(ANSWER_MS, undefined, { ref: false })]);
  return null;
}
