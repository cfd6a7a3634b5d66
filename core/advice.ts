// What to do about an upload's bad lines. Whoever follows it neither doubles a row nor loses one.
import path from "node:path";
import type { Pipeline, Project } from "./pipeline/model.ts";
import { goesOnlyTo, tableFor, takersOf } from "./pipeline/names.ts";
import type { Platform } from "./ports.ts";
import type { Outcome } from "./upload.ts";

interface Setting {
  project: Project;
  pipeline: Pipeline;
  platform: Pick<Platform, "command">;
}

/** For an upload that was rejected, or that loaded without its bad lines. */
export function nextStep(upload: Outcome, { project, pipeline, platform }: Setting): string {
  const { id, name, status, details } = upload;
  const { load } = pipeline;
  const retract = platform.command(`retract ${id}`);
  const takers = takersOf(project, name);
  // Where every pipeline replaces, the whole file can simply come again.
  const wouldDouble = takers.filter((each) => each.load.repeats !== "replace");
  const notTheRejects = details.rejects ? " Do not upload the rejects file, which lacks the good lines." : "";

  if (details.isOrphan) return "Nothing in this file needs correcting, but it cannot count by itself.";
  if (status === "rejected") {
    const others = wouldDouble.filter((each) => each.name !== pipeline.name).map((each) => each.name);
    const first =
      others.length > 0 ? ` If it has loaded in ${others.join(" or ")}, first run: ${retract}` : "";
    return `Correct the file, then upload all of it again.${notTheRejects}${first}`;
  }

  const own = details.rejects && name.replace(/[^/]*$/, () => path.posix.basename(details.rejects ?? ""));
  if (own && goesOnlyTo(project, pipeline, own) && tableFor(load, own) === tableFor(load, name)) {
    const later = load.repeats === "replace" ? ` A later ${name} replaces those lines too.` : "";
    return `The good lines already count. Upload only the corrected lines: mend the rejects file, and upload it as ${own}.${later}`;
  }
  return wouldDouble.length === 0
    ? `Correct the file, then upload all of it again under the same name.${notTheRejects}`
    : `The good lines already count. Correct the file and upload all of it again, but first take them out with: ${retract}`;
}
