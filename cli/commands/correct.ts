// The commands `retract` and `restore`.
import os from "node:os";
import { decide, objection } from "../../core/decide.ts";
import { changesAsText } from "../../core/describe.ts";
import { EXIT, Mistake } from "../../core/errors.ts";
import type { Upload } from "../../core/history/uploads.ts";
import { preview } from "../../core/inquiry/preview.ts";
import { directAggregates } from "../../core/inquiry/rewrite.ts";
import type { Pipeline } from "../../core/pipeline/model.ts";
import { pipelineNamed } from "../../core/pipeline/project.ts";
import { type Correction, readInbox } from "../../core/records/inbox.ts";
import { inspectTable } from "../../core/tables/inferred.ts";
import { Ledger } from "../../core/tables/ledger.ts";
import { related } from "../../core/tables/related.ts";
import { count, oneLine } from "../../core/text.ts";
import type { Outcome } from "../../core/upload.ts";
import { findUploads, only } from "../choose.ts";
import { confirm } from "../confirm.ts";
import { followAndReport, request } from "../report.ts";
import { note } from "../terminal.ts";
import { type DataOptions, inWorkspace, type Workspace } from "../workspace.ts";

interface Options extends DataOptions {
  by?: string;
  reason?: string;
  yes?: boolean;
}

const AIMS = { retract: "retracted", restore: "loaded" };

export function correct(action: Correction["action"], words: string, options: Options): Promise<number> {
  return inWorkspace(options, async (workspace) => {
    const matches = await findUploads(workspace, words);
    const upload = only(matches, "upload", words);
    const { by = os.userInfo().username, reason } = options;
    const sha256 = matches.find((each) => "sha256" in each)?.sha256 ?? null;
    const correction: Correction = { action, uploadId: upload.id, name: upload.name, sha256, by, reason };

    const pipelines: string[] = [];
    for (const match of matches) {
      const why = await consider(workspace, match, correction);
      if (why)
        note(
          `${oneLine(upload.name)} cannot be ${action.replace(/e?$/, "ed")}${match.pipeline ? ` in ${match.pipeline}` : ""}: ${oneLine(why)}.`,
        );
      else if (match.pipeline) pipelines.push(match.pipeline);
    }
    if (pipelines.length === 0) throw new Mistake("Nothing was changed.");

    await confirm("Go ahead, and mail the corrected totals?", options.yes);
    const runs = await Promise.all(pipelines.map((pipeline) => request(workspace, pipeline, { correction })));
    const status = await followAndReport(workspace, { runs, uploads: [upload] }, options);
    // Another request may have come between the preview and this one.
    const after = (await findUploads(workspace, upload.id)).filter(({ pipeline }) =>
      pipelines.includes(pipeline ?? ""),
    );
    return after.every((each) => each.status === AIMS[action]) ? status : EXIT.failed;
  });
}

/** Shows what the correction would do in one pipeline, or gives the reason why it cannot be made there. */
async function consider(
  workspace: Workspace,
  upload: Upload,
  correction: Correction,
): Promise<string | undefined> {
  const { warehouse, work } = workspace.platform;
  if (upload.pipeline === null) return "it is unmatched";
  const pipeline = pipelineNamed(workspace.project, upload.pipeline);
  if (upload.status === "waiting" && correction.action === "retract") {
    note(`It is waiting in ${pipeline.name}, and will be retracted there as it loads.`);
    return undefined;
  }
  const inbox = upload.status === AIMS[correction.action] ? await readInbox(work, pipeline.name) : [];
  if (inbox.some((each) => each.correction?.uploadId === upload.id)) {
    note(`That is already recorded in ${pipeline.name}, but not yet published.`);
    return undefined;
  }
  if (upload.status === "waiting") return "it is waiting";
  const known = await related(new Ledger(warehouse, pipeline), [correction]);
  const why =
    objection(correction, known, pipeline.load.repeats) ??
    (await tableObjection(workspace, pipeline, known.get(upload.id)));
  if (!why) await showPreview(workspace, pipeline, decide([correction], known, pipeline.load.repeats));
  return why;
}

async function tableObjection(
  { platform, project }: Workspace,
  pipeline: Pipeline,
  upload: Outcome | undefined,
): Promise<string | undefined> {
  const table = upload?.details.table;
  const found = table ? await inspectTable(platform.warehouse, project, pipeline, table) : [];
  return Array.isArray(found) ? undefined : `its table ${table} is gone, or is now someone else's`;
}

async function showPreview({ platform }: Workspace, pipeline: Pipeline, outcomes: Outcome[]): Promise<void> {
  for (const { name, id, status, counts } of outcomes) {
    const verb = status === "loaded" ? "count again" : "stop counting";
    note(`${count(counts.good, "row")} of ${oneLine(name)} (${id}) will ${verb} in ${pipeline.name}.`);
  }
  const ids = (isLoaded: boolean): string[] =>
    outcomes.filter(({ status }) => (status === "loaded") === isLoaded).map(({ id }) => id);
  for (const task of directAggregates(pipeline)) {
    try {
      const {
        columns,
        log: { changes, changed },
      } = await preview(platform.warehouse, pipeline, task, {
        leaving: ids(false),
        returning: ids(true),
      });
      note(
        `\n${count(changed, "total")} in ${task.table} will change${changed > 0 ? `:\n${changesAsText(columns, changes)}` : "."}\n`,
      );
    } catch (error) {
      // A query that fails on these very rows is a reason to retract them.
      if (!(error instanceof Mistake)) throw error;
      note(`\nThere is no preview of ${task.table}: ${oneLine(error.message)}\n`);
    }
  }
}
