// What a folder cannot hold: each object's generations and metadata, and the bytes of old generations.
import fs from "node:fs";
import path from "node:path";
import { replaceFile, unlessMissing } from "../../core/files.ts";
import { GREW_FROM, RENAMED_FROM, type StoredObject } from "../../core/ports.ts";
import { digest } from "../../core/streams.ts";
import { readJsonFile, startsWithBytes } from "./files.ts";

/** The live generation is the one whose `identity` the plain file has, so one rename makes a write happen. */
interface Generation extends StoredObject {
  identity: string;
  /** Its write may have died before the rename, and left the one before it live. */
  pending?: boolean;
}

export const SETTLE_MS = 2000;

/** Call its methods under the bucket's lock. */
export class Generations {
  readonly #folder: string;
  readonly #keepsBytes: boolean;
  #latest = 0;

  constructor(folder: string, keepsBytes: boolean) {
    this.#folder = folder;
    this.#keepsBytes = keepsBytes;
  }

  /** The generation that a plain file holds. One put there by hand becomes a new one, but a touch makes none. */
  live(name: string, file: string): StoredObject | undefined {
    const identity = identityOf(file);
    if (!identity) return undefined;
    const all = this.#read(name);
    const candidates = mayBeLive(all);
    const known = candidates.findLast((each) => each.identity === identity);
    if (known) return bare(known);
    const isSame = (each: Generation): boolean =>
      fs.statSync(file).size === each.sizeBytes && startsWithBytes(file, this.bytesOf(each));
    const touched = this.#keepsBytes ? candidates.findLast(isSame) : undefined;
    if (touched) {
      this.#write(
        name,
        all.map((each) => (each === touched ? { ...each, identity } : each)),
      );
      this.#noteName(identity, name);
      return bare(touched);
    }
    // If the last one was corrected, the file may still start with a shorter one that has loaded.
    const last = all.at(-1);
    const chain = [...(last?.metadata[GREW_FROM]?.split(",") ?? []), last?.generation];
    const shorter = all
      .filter((each) => this.#keepsBytes && chain.includes(each.generation))
      .filter((each) => startsWithBytes(file, this.bytesOf(each)))
      .map(({ generation }) => generation);
    const former = this.#keepsBytes ? this.#formerSelves(name, file, identity).filter(isSame) : [];
    const renamed = new Set(
      former.flatMap(({ generation, metadata }) => [
        generation,
        ...(metadata[RENAMED_FROM]?.split(",") ?? []),
      ]),
    );
    return this.add(name, file, file, {
      ...(shorter.length > 0 && { [GREW_FROM]: shorter.join(",") }),
      ...(renamed.size > 0 && { [RENAMED_FROM]: [...renamed].join(",") }),
    });
  }

  /** How long a file that is being put there by hand has still to stay unchanged, before it counts. */
  unsettledMs(name: string, file: string): number {
    const identity = this.#keepsBytes ? identityOf(file) : undefined;
    if (!identity || mayBeLive(this.#read(name)).some((each) => each.identity === identity)) return 0;
    const waitMs = fs.statSync(file).mtimeMs + SETTLE_MS - Date.now();
    // A time in the future would never come.
    return waitMs > SETTLE_MS + 1000 ? 0 : waitMs;
  }

  kept(name: string, generation: string): StoredObject | undefined {
    const found = this.#read(name).find((each) => each.generation === generation);
    return found && bare(found);
  }

  /** Every generation whose bytes are kept, by name and then by age. */
  all(): StoredObject[] {
    const indexes = (unlessMissing(() => fs.readdirSync(this.#folder)) ?? []).filter((file) =>
      file.endsWith(".json"),
    );
    return indexes
      .flatMap((file) => readJsonFile<Generation[]>(path.join(this.#folder, file)) ?? [])
      .map(bare)
      .sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)));
  }

  /** Makes `file` the next generation, and moves it to `target`. */
  add(name: string, file: string, target: string, metadata: StoredObject["metadata"]): StoredObject {
    const all = this.#read(name);
    // Microseconds, as in Cloud Storage, and never the same twice.
    const now = Date.now() * 1000 + Number((process.hrtime.bigint() / 1000n) % 1000n);
    this.#latest = Math.max(now, this.#latest + 1, Number(all.at(-1)?.generation ?? 0) + 1);
    const created = new Date(this.#latest / 1000).toISOString();
    const identity = identityOf(file) ?? "";
    const object = {
      name,
      generation: String(this.#latest),
      sizeBytes: fs.statSync(file).size,
      created,
      updated: created,
      metadata,
    };
    if (this.#keepsBytes) {
      fs.mkdirSync(this.#folder, { recursive: true });
      fs.copyFileSync(file, this.bytesOf(object), fs.constants.COPYFILE_FICLONE);
      this.#noteName(identity, name);
    }
    // Without kept bytes, an old generation that comes back can count nothing twice, which spares a write.
    const earlier = all.slice(this.#keepsBytes ? 0 : -2);
    this.#write(name, [...earlier, { ...object, identity, pending: true }]);
    fs.renameSync(file, target);
    if (this.#keepsBytes) this.#write(name, [...earlier, { ...object, identity }]);
    return object;
  }

  forget(name: string): void {
    if (!this.#keepsBytes) fs.rmSync(this.#index(name), { force: true });
  }

  bytesOf({ name, generation }: StoredObject): string {
    return path.join(this.#folder, `${digest(name)}.${generation}`);
  }

  /** The generations of other names that had this size and time, unless the file is a copy of one still there. */
  #formerSelves(name: string, file: string, identity: string): Generation[] {
    const names = unlessMissing(() => fs.readFileSync(this.#namesOf(identity), "utf8").split("\n")) ?? [];
    const hasLeft = (other: string): boolean => {
      const old = file.slice(0, -name.length) + other;
      // Where letter case is ignored, the old name may still lead to the file.
      return identityOf(old) !== identity || fs.statSync(old).ino === fs.statSync(file).ino;
    };
    return names
      .filter((other) => other !== "" && other !== name && hasLeft(other))
      .flatMap((other) => this.#read(other).filter((each) => each.identity === identity));
  }

  /** So that a renamed file is traced without reading every index. */
  #noteName(identity: string, name: string): void {
    fs.appendFileSync(this.#namesOf(identity), `${name}\n`);
  }

  #namesOf(identity: string): string {
    return path.join(this.#folder, `${digest(identity)}.names`);
  }

  #index(name: string): string {
    return path.join(this.#folder, `${digest(name)}.json`);
  }

  #read(name: string): Generation[] {
    return readJsonFile<Generation[]>(this.#index(name)) ?? [];
  }

  #write(name: string, all: Generation[]): void {
    replaceFile(this.#index(name), JSON.stringify(all));
  }
}

export function identityOf(file: string): string | undefined {
  const stats = unlessMissing(() => fs.statSync(file, { bigint: true, throwIfNoEntry: false }));
  return stats?.isFile() ? `${stats.size}:${stats.mtimeNs}` : undefined;
}

function mayBeLive(all: Generation[]): Generation[] {
  return all.slice(
    Math.max(
      0,
      all.findLastIndex(({ pending }) => !pending),
    ),
  );
}

function bare({ identity: _, pending: __, ...object }: Generation): StoredObject {
  return object;
}
