import fs from "node:fs";
import path from "node:path";

import { unlessMissing } from "../../core/files.ts";

export function readJsonFile<T>(file: string): T | undefined {
  return unlessMissing(() => JSON.parse(fs.readFileSync(file, "utf8")) as T);
}

export function startsWithBytes(whole: string, start: string): boolean {
  const files = [whole, start].map((file) => ({
    fd: fs.openSync(file, "r"),
    buffer: Buffer.alloc(1 << 16),
  }));
  try {
    for (;;) {
      const [a, b] = files.map(({ fd, buffer }) => buffer.subarray(0, fs.readSync(fd, buffer)));
      if (!a || !b || !a.subarray(0, b.length).equals(b)) return false;
      if (b.length === 0) return true;
    }
  } finally {
    for (const { fd } of files) fs.closeSync(fd);
  }
}

export function removeOlder(folder: string, days: number): void {
  for (const name of unlessMissing(() => fs.readdirSync(folder)) ?? []) {
    const file = path.join(folder, name);
    const changed = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (changed < Date.now() - days * 24 * 3600 * 1000) fs.rmSync(file, { recursive: true, force: true });
  }
}
