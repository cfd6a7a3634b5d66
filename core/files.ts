import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** Gives undefined where a path leads nowhere. */
export function unlessMissing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes((error as NodeJS.ErrnoException).code ?? ""))
      return undefined;
    throw error;
  }
}

/** Does something that creates `file`, and makes its folder only if that turns out to be missing. */
export function creating<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    return work();
  }
}

/** A reader sees the old content or the new, never a part. */
export function replaceFile(file: string, content: string | Uint8Array): void {
  const temporary = path.join(path.dirname(file), `.${randomUUID()}.tmp`);
  creating(file, () => fs.writeFileSync(temporary, content));
  fs.renameSync(temporary, file);
}
