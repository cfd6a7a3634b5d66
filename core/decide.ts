// What becomes of each upload, given what the ledger already says. Nothing here touches a port.
import { digest } from "./digest.ts";
import type { Repeats } from "./pipeline/model.ts";
import type { Correction } from "./records/inbox.ts";
import { markOf, originsOf, refusalOf, rejectsOf, shareMark, withFormerRejects } from "./rejects.ts";
import { formerSelf } from "./renames.ts";
import { ouster, replaces } from "./replaces.ts";
import { byAge, type Known, type Outcome } from "./upload.ts";

/** An upload that has just been read, or a correction. */
export type Step = Outcome | Correction;

/** A turned-away upload is read again, unless its correction has loaded since: both would count. */
export function wantsReading(id: string, known: Known): boolean {
  const prior = known.get(id);
  if (!prior) return true;
  if (prior.status !== "rejected" && prior.status !== "unmatched") return false;
  const successors = [...known.values()].filter(
    (other) => other.name === prior.name && byAge(other, prior) > 0,
  );
  return ![...successors, ...rejectsOf(prior, known)].some(hadGoodRows);
}

/** Takes the steps as they were asked for. Gives the outcomes to record, in order. */
export function decide(steps: Step[], before: Known, repeats: Repeats): Outcome[] {
  const known = new Map(before);
  const decided: Outcome[] = [];
  for (const step of inOrder(steps, before)) {
    for (const outcome of "action" in step ? correct(step, known, repeats) : arrive(step, known, repeats)) {
      known.set(outcome.id, outcome);
      decided.push(outcome);
    }
  }
  return decided;
}

/** Why a correction cannot be made, if it cannot. */
export function objection(
  { action, uploadId }: Pick<Correction, "action" | "uploadId">,
  known: Known,
  repeats: Repeats,
): string | undefined {
  const upload = known.get(uploadId);
  if (upload?.status !== (action === "retract" ? "loaded" : "retracted"))
    return `it is ${upload?.status ?? "waiting"}`;
  if (action === "retract") return undefined;
  const gone = originsOf(upload, known).find(({ status }) => status === "retracted" || status === "replaced");
  if (gone) return `it holds the bad lines of ${gone.name} (${gone.id}), which is ${gone.status}`;
  if (upload.counts.good === 0) return undefined;
  const rival =
    replacersOf(upload, known, repeats).find(({ status }) => status === "loaded") ??
    (repeats === "skip" ? twinsOf(upload, known)[0] : undefined);
  return rival && `${rival.name} (${rival.id}) counts in its place. Retract that first`;
}

/** Between corrections, uploads go oldest first. Second readings go last, to see a corrected file beside them. */
function inOrder(steps: Step[], before: Known): Step[] {
  const ordered: Step[] = [];
  const uploads: Outcome[] = [];
  const flush = (): number =>
    ordered.push(
      ...uploads.splice(0).sort((a, b) => Number(before.has(a.id)) - Number(before.has(b.id)) || byAge(a, b)),
    );
  for (const step of steps) {
    if ("action" in step) {
      flush();
      ordered.push(step);
    } else {
      uploads.push(step);
    }
  }
  flush();
  return ordered;
}

function arrive(read: Outcome, known: Known, repeats: Repeats): Outcome[] {
  if (!wantsReading(read.id, known)) return [];
  const prior = known.get(read.id);
  const upload = withFormerRejects(read, prior);
  const ifNews = (outcome: Outcome): Outcome[] => (verdict(outcome) === verdict(prior) ? [] : [outcome]);
  if (upload.status !== "loaded") return ifNews(upload);
  if (upload.counts.good === 0) return [upload];
  // An original that has been restored counts again, whatever once came after it.
  const standing = originsOf(upload, known).filter(isCounting);
  const replacer = replacersOf(upload, known, repeats).find(
    (other) => !standing.some((origin) => replaces(other, origin, known, repeats)),
  );
  if (replacer) return [replaced(upload, replacer)];
  const refusal = refusalOf(upload, known);
  if (refusal)
    return ifNews({ ...upload, status: "rejected", details: { ...upload.details, refusal, isOrphan: true } });
  const former = formerSelf(upload, known);
  if (former) {
    const details = { ...upload.details, sameAs: { id: former.id, name: former.name }, isRenamed: true };
    const kept = new Set([former, ...rejectsOf(former, known)].map(({ id }) => id));
    return admit({ ...upload, status: "skipped", details }, known, repeats).filter(({ id }) => !kept.has(id));
  }
  // Were a rejects file replaced by its own copy, the lines mended in its own rejects files would go with it.
  const twins = twinsOf(upload, known);
  const copy = markOf(upload.name) ? twins.find((other) => shareMark(upload, other)) : undefined;
  const twin = copy ?? (repeats === "replace" ? undefined : twins[0]);
  if (!twin) return admit(upload, known, repeats);
  const repeat = { ...upload, details: { ...upload.details, sameAs: { id: twin.id, name: twin.name } } };
  // Skipped or not, it takes the place of its own half-copied self.
  return admit(copy || repeats === "skip" ? { ...repeat, status: "skipped" } : repeat, known, repeats);
}

/** An upload's rejects files go and come back with it. Each outcome must be in `known` before the next is asked for. */
function* correct(correction: Correction, known: Known, repeats: Repeats): Generator<Outcome> {
  const { action, uploadId, by, reason } = correction;
  const upload = known.get(uploadId);
  if (!upload || objection(correction, known, repeats)) return;
  const along = rejectsOf(upload, known).filter(
    ({ details }) => action === "retract" || details.retractedWith === uploadId,
  );
  for (const each of [upload, ...along]) {
    if (objection({ action, uploadId: each.id }, known, repeats)) continue;
    const retractedWith = action === "retract" && each !== upload ? uploadId : undefined;
    const changed = {
      ...each,
      changedBy: by,
      reason: reason ?? null,
      details: { ...each.details, retractedWith },
    };
    if (action === "retract") yield { ...changed, status: "retracted" };
    else yield* admit({ ...changed, status: "loaded" }, known, repeats);
  }
}

/** A good upload, after those whose place it takes. */
function admit(upload: Outcome, known: Known, repeats: Repeats): Outcome[] {
  const ousts = ouster(known, repeats);
  const older = where(known, (other) => upload.counts.good > 0 && isCounting(other) && ousts(upload, other));
  return [...older.map((other) => replaced(other, upload)), upload];
}

function replacersOf(upload: Outcome, known: Known, repeats: Repeats): Outcome[] {
  const ousts = ouster(known, repeats);
  return where(known, (other) => hadGoodRows(other) && ousts(other, upload));
}

const hadGoodRows = ({ status, counts }: Outcome): boolean => status !== "rejected" && counts.good > 0;
export const isCounting = ({ status, counts }: Outcome): boolean => status === "loaded" && counts.good > 0;

function twinsOf(upload: Outcome, known: Known): Outcome[] {
  // The same bytes are no repeat in another table, which would be left without them.
  const isElsewhere = ({ details: { table } }: Outcome): boolean =>
    table !== undefined && table !== (upload.details.table ?? table);
  // Nor are the same mended lines, if they come from different files.
  const source = (each: Outcome): string =>
    markOf(each.name)
      ? originsOf(each, known)
          .map(({ sha256 }) => sha256)
          .join()
      : "";
  const own = source(upload);
  return where(
    known,
    (other) =>
      other.sha256 === upload.sha256 && isCounting(other) && !isElsewhere(other) && source(other) === own,
  );
}

export function counting(known: Known): Outcome[] {
  return where(known, isCounting);
}

function where(known: Known, test: (upload: Outcome) => boolean): Outcome[] {
  const found: Outcome[] = [];
  for (const upload of known.values()) if (test(upload)) found.push(upload);
  return found;
}

function replaced(upload: Outcome, by: Outcome): Outcome {
  return {
    ...upload,
    status: "replaced",
    changedBy: null,
    reason: null,
    details: { ...upload.details, replacedBy: by.id },
  };
}

function verdict(outcome: Outcome | undefined): string {
  return digest(outcome?.status, outcome?.counts.bad, outcome?.details.refusal, outcome?.details.findings);
}
