// How attempts, failures and uploads look in the terminal.
import { nextStep } from "../core/advice.ts";
import { cellText, describeFailure, describeFinding, describeOutcome, findingsOf } from "../core/describe.ts";
import { correctorOf } from "../core/history/corrected.ts";
import type { Run, RunAttempt } from "../core/history/runs.ts";
import type { Upload } from "../core/history/uploads.ts";
import { pipelineNamed } from "../core/pipeline/project.ts";
import type { Nested, Row } from "../core/ports.ts";
import { oneLine, textTable } from "../core/text.ts";
import { needsAlert } from "../core/upload.ts";
import { duration, indented, place, styled } from "./terminal.ts";
import type { Workspace } from "./workspace.ts";

const MARKS = {
  running: ["yellow", "…"],
  succeeded: ["green", "✓"],
  failed: ["red", "✗"],
  died: ["red", "✗"],
} as const;

export function attemptLine(attempt: RunAttempt, prefix = ""): string {
  const { task, status, number, summary } = attempt;
  const [colour, mark] = MARKS[status];
  const words = [number > 1 || colour === "red" ? `attempt ${number}` : "", summary ?? status].filter(
    Boolean,
  );
  return `${styled(colour, mark)} ${(prefix + task).padEnd(10)} ${oneLine(words.join(": "))}  ${styled("dim", duration(attempt))}`.trimEnd();
}

export function failureLines({ platform }: Workspace, run: Run, attempts: RunAttempt[]): string[] {
  const { title, error } = describeFailure(run, attempts);
  return [
    styled("red", `${title}:`),
    indented(error),
    `Nothing is lost. To finish it: ${platform.command(`rerun ${run.id}`)}`,
  ];
}

/** With `isFresh` it spares the queries for a later upload that has corrected it. */
export async function uploadLines(
  { platform, project }: Workspace,
  upload: Upload,
  isFresh = false,
): Promise<string[]> {
  const name = styled("bold", oneLine(upload.name));
  if (!("details" in upload)) {
    const unmatched =
      "Unmatched: no pipeline takes a file of this name. Rename it, or widen `match` in pipelines/.";
    return [`${name}: ${upload.status === "waiting" ? "Waiting to be loaded." : unmatched}`];
  }
  const { status, changedBy } = upload;
  const { list, rejects, notes = [], sameAs } = upload.details;
  const pipeline = project.pipelines.length > 1 ? ` (${upload.pipeline})` : "";
  const corrector = isFresh ? undefined : await correctorOf(platform.warehouse, upload);
  const needsMending = needsAlert(upload) && !corrector;
  const remarks = [
    ...(status === "loaded" && sameAs && changedBy === null
      ? [`If that is a mistake: ${platform.command(`retract ${upload.id}`)}`]
      : []),
    ...notes,
    ...findingsOf(upload).map(describeFinding),
    ...(list ? [`All the bad lines: ${place(platform.work.uri(list))}`] : []),
    ...(rejects && needsMending ? [`The rejects file: ${place(platform.work.uri(rejects))}`] : []),
    ...(corrector ? [`Corrected by ${corrector.name} (${corrector.id}). Do not upload it again.`] : []),
    ...(needsMending
      ? [nextStep(upload, { project, platform, pipeline: pipelineNamed(project, upload.pipeline) })]
      : []),
  ];
  return [
    `${name}${pipeline}: ${oneLine(describeOutcome(upload))}`,
    ...remarks.map((line) => `  ${oneLine(line)}`),
  ];
}

export function rowsTable(rows: Row<Nested>[]): string {
  return textTable(
    Object.keys(rows[0] ?? {}),
    rows.map((row) => Object.values(row).map(cellText)),
  );
}
