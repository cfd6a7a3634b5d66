// Whether a later upload takes the place of an earlier one.
import type { Repeats } from "./pipeline/model.ts";
import { markOf, originOf, originsOf, shareMark } from "./rejects.ts";
import { byAge, type Known, type Outcome } from "./upload.ts";

/** As `replaces`, where whatever replaces a renamed file also replaces the upload that holds its rows. */
export function ouster(known: Known, repeats: Repeats): (later: Outcome, earlier: Outcome) => boolean {
  const renamed = [...known.values()].filter(({ details }) => details.isRenamed);
  const names = new Set(renamed.map(({ name }) => name));
  return (later, earlier) =>
    replaces(later, earlier, known, repeats) ||
    (names.has(later.name) &&
      renamed.some(
        (each) =>
          replaces(later, each, known, repeats) &&
          replaces(inPlaceOf(later, each, known), earlier, known, repeats),
      ));
}

/** A rejects file is a part of its original, so it replaces, and is replaced by, whatever that would. */
export function replaces(later: Outcome, earlier: Outcome, known: Known, repeats: Repeats): boolean {
  // A burst asks this of every pair, and few of them have a rejects file.
  if (!markOf(later.name) && !markOf(earlier.name))
    return later.name === earlier.name && supersedes(later, earlier, known, repeats);
  const others = [earlier, ...originsOf(earlier, known)];
  return [later, ...originsOf(later, known)].some((one) =>
    others.some((other) => supersedes(one, other, known, repeats)),
  );
}

function supersedes(one: Outcome, other: Outcome, known: Known, repeats: Repeats): boolean {
  const hasGrown = one.name === other.name && one.details.grewFrom?.includes(other.generation) === true;
  const slot = (upload: Outcome): Outcome | string => originOf(upload, known) ?? upload.name;
  const isAgain = shareMark(one, other) || (repeats === "replace" && slot(one) === slot(other));
  const isCopy = one.status === "skipped" && markOf(one.name) !== undefined;
  return (hasGrown || (isAgain && !isCopy)) && byAge(one, other) > 0;
}

/** `upload` as if it had grown from the upload that holds the rows of a renamed one, whose place it takes. */
function inPlaceOf(upload: Outcome, renamed: Outcome, known: Known): Outcome {
  const holder = known.get(renamed.details.sameAs?.id ?? "");
  if (!holder) return upload;
  return { ...upload, name: holder.name, details: { ...upload.details, grewFrom: [holder.generation] } };
}
