// The commands `retract` and `restore`.
import { AIMS, consider, correctionOf, type Effect, startCorrection } from "../../core/actions/correct.ts";
import { changesAsText } from "../../core/describe.ts";
import { EXIT, Mistake } from "../../core/errors.ts";
import type { Correction } from "../../core/records/inbox.ts";
import { count, oneLine } from "../../core/text.ts";
import { findUploads, only } from "../choose.ts";
import { confirm } from "../confirm.ts";
import { followAndReport } from "../report.ts";
import { note } from "../terminal.ts";
import { type DataOptions, inWorkspace } from "../workspace.ts";

interface Options extends DataOptions {
  by?: string;
  reason?: string;
  yes?: boolean;
}

export function correct(action: Correction["action"], words: string, options: Options): Promise<number> {
  return inWorkspace(options, async (workspace) => {
    const { platform, project } = workspace;
    const matches = await findUploads(workspace, words);
    const upload = only(matches, "upload", words);
    const correction = correctionOf(action, [upload, ...matches], options);
    const effects: Effect[] = [];
    for (const match of matches) effects.push(await consider(platform, project, match, correction));
    effects.forEach(show);
    if (!effects.some(({ pipeline }) => pipeline)) throw new Mistake("Nothing was changed.");

    await confirm("Go ahead, and mail the corrected totals?", options.yes);
    const runs = await startCorrection(platform, correction, effects);
    const status = await followAndReport(workspace, { runs, uploads: [upload] }, options);
    // Another request may have come between the preview and this one.
    const after = (await findUploads(workspace, upload.id)).filter(({ pipeline }) =>
      runs.some((run) => run.pipeline === pipeline),
    );
    return after.every((each) => each.status === AIMS[action]) ? status : EXIT.failed;
  });
}

function show({ remarks, forecasts }: Effect): void {
  for (const remark of remarks) note(oneLine(remark));
  for (const each of forecasts) {
    if ("problem" in each) {
      note(`\nThere is no preview of ${each.table}: ${oneLine(each.problem)}\n`);
      continue;
    }
    const changes = each.changed > 0 ? `:\n${changesAsText(each.columns, each.changes)}` : ".";
    note(`\n${count(each.changed, "total")} in ${each.table} will change${changes}\n`);
  }
}
