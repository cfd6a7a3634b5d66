// The incoming bucket's generations: each one's bytes are kept, and people put files there by hand.
import fs from "node:fs";
import path from "node:path";
import { digest } from "../../core/digest.ts";
import { creating, unlessMissing } from "../../core/files.ts";
import { GREW_FROM, RENAMED_FROM, type StoredObject } from "../../core/ports.ts";
import { copyFile, readJsonFile, startsWithBytes } from "./files.ts";
import { bare, type Generation, Generations, identityOf, mayBeLive, objectOf } from "./generations.ts";

export const SETTLE_MS = 2000;

export class KeptGenerations extends Generations {
  /** A file that was put there by hand becomes a new generation, but a touch makes none. */
  override live(name: string, file: string): StoredObject | undefined {
    const identity = identityOf(file);
    return identity === undefined
      ? undefined
      : (this.known(name, identity) ?? this.#adopt(name, file, identity));
  }

  override add(name: string, file: string, target: string, metadata: StoredObject["metadata"]): StoredObject {
    const earlier = this.read(name);
    const identity = identityOf(file) ?? "";
    const object = objectOf(name, identity, this.next(earlier.at(-1)), metadata);
    copyFile(file, this.bytesOf(object), object.sizeBytes);
    this.#noteName(identity, name);
    const pending = earlier.length > 0;
    this.write(name, [...earlier, { ...object, identity, pending }]);
    creating(target, () => fs.renameSync(file, target));
    if (pending) this.write(name, [...earlier, { ...object, identity }]);
    return object;
  }

  /** A deleted object's generations stay. */
  override forget(): void {}

  /** How long a file that is being put there by hand has still to stay unchanged, before it counts. */
  unsettledMs(name: string, file: string): number {
    const identity = identityOf(file);
    if (!identity || this.known(name, identity)) return 0;
    const waitMs = fs.statSync(file).mtimeMs + SETTLE_MS - Date.now();
    // A time in the future would never come.
    return waitMs > SETTLE_MS + 1000 ? 0 : waitMs;
  }

  find(name: string, generation: string): StoredObject | undefined {
    const found = this.read(name).find((each) => each.generation === generation);
    return found && bare(found);
  }

  /** By name and then by age. */
  all(): StoredObject[] {
    return (unlessMissing(() => fs.readdirSync(this.folder)) ?? [])
      .filter((file) => file.endsWith(".json"))
      .flatMap((file) => readJsonFile<Generation[]>(path.join(this.folder, file)) ?? [])
      .map(bare)
      .sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)));
  }

  bytesOf({ name, generation }: StoredObject): string {
    return path.join(this.folder, `${digest(name)}.${generation}`);
  }

  #adopt(name: string, file: string, identity: string): StoredObject {
    const all = this.read(name);
    const isStart = (each: Generation): boolean => startsWithBytes(file, this.bytesOf(each));
    const isSame = (each: Generation): boolean => parseInt(identity) === each.sizeBytes && isStart(each);
    const touched = mayBeLive(all).findLast((each) => !each.moved && isSame(each));
    if (touched) {
      touched.identity = identity;
      this.write(name, all);
      this.#noteName(identity, name);
      return bare(touched);
    }
    const lineOf = (key: string, { generation, metadata }: Generation): string[] => [
      ...(metadata[key]?.split(",") ?? []),
      generation,
    ];
    // If the last one was corrected, the file may still start with a shorter one that has loaded.
    const chain = all.slice(-1).flatMap((last) => (last.moved ? [] : lineOf(GREW_FROM, last)));
    const shorter = all
      .filter((each) => chain.includes(each.generation) && isStart(each))
      .map((each) => each.generation);
    const former = this.#formerSelves(name, file, identity).filter(isSame);
    for (const left of former) {
      const marked = this.read(left.name).map((each) =>
        each.generation === left.generation ? { ...each, moved: true } : each,
      );
      this.write(left.name, marked);
    }
    const renamed = former.flatMap((each) => lineOf(RENAMED_FROM, each));
    return this.add(name, file, file, {
      ...(shorter.length > 0 && { [GREW_FROM]: shorter.join(",") }),
      ...(renamed.length > 0 && { [RENAMED_FROM]: [...new Set(renamed)].join(",") }),
    });
  }

  /** The generations of other names that had this size and time, unless the file is a copy of one still there. */
  #formerSelves(name: string, file: string, identity: string): Generation[] {
    const lines = unlessMissing(() => fs.readFileSync(this.#namesOf(identity), "utf8").split("\n")) ?? [];
    const hasLeft = (other: string): boolean => {
      const old = file.slice(0, -name.length) + other;
      // Where letter case is ignored, the old name may still lead to the file.
      return identityOf(old) !== identity || fs.statSync(old).ino === fs.statSync(file).ino;
    };
    return lines
      .flatMap((line) => (line.startsWith(`${identity} `) ? line.slice(identity.length + 1) : []))
      .filter((other) => other !== name && hasLeft(other))
      .flatMap((other) => this.read(other).filter((each) => each.identity === identity));
  }

  /** So that a renamed file is traced without reading every index. */
  #noteName(identity: string, name: string): void {
    fs.appendFileSync(this.#namesOf(identity), `${identity} ${name}\n`);
  }

  /** One of sixteen lists. */
  #namesOf(identity: string): string {
    return path.join(this.folder, `${digest(identity).charAt(0)}.names`);
  }
}
