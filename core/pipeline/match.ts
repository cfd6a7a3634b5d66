import picomatch from "picomatch";
import type { Pipeline } from "./model.ts";

/** Folder markers, unfinished downloads, parts of composite uploads, and what desktops leave behind. */
const IGNORED = /(\/|_\$folder\$|\.part|\.crdownload)$|^gcloud\/tmp\/|(^|\/)(~\$[^/]*|\._[^/]*|\.DS_Store)$/i;

export function isIgnored(name: string): boolean {
  return IGNORED.test(name);
}

const matchers = new WeakMap<string[], (name: string) => boolean>();

export function takes({ match }: Pipeline, name: string): boolean {
  const matches = matchers.get(match) ?? matcherOf(match);
  matchers.set(match, matches);
  return !isIgnored(name) && matches(name);
}

function matcherOf(match: string[]): (name: string) => boolean {
  const ignore = match.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const globs = match.filter((glob) => !glob.startsWith("!"));
  return picomatch(globs.length > 0 ? globs : "**", { ignore, flags: "is", dot: true, windows: false });
}
