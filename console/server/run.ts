import { NotFound } from "../../core/errors.ts";
import { attemptsOf, findRuns, type Run, type RunAttempt } from "../../core/history/runs.ts";
import { entriesOfRuns } from "../../core/history/search.ts";
import { type TaskState, taskStates } from "../../core/history/tasks.ts";
import { pipelineNamed } from "../../core/pipeline/project.ts";
import type { Entry } from "../../core/tables/ledger.ts";
import type { Site } from "./site.ts";

export interface RunPage extends Run {
  tasks: TaskState[];
  attempts: RunAttempt[];
  /** What it recorded about its last few uploads. */
  uploads: Entry[];
}

const UPLOADS_SHOWN = 50;

export async function findRun({ platform, project }: Site, id: string): Promise<Run> {
  const [run, other] = await findRuns(platform, project, id);
  if (!run || other) throw new NotFound(`There is no run "${id}".`);
  return run;
}

export async function runPage(site: Site, id: string): Promise<RunPage> {
  const { platform, project } = site;
  const run = await findRun(site, id);
  const pipeline = pipelineNamed(project, run.pipeline);
  const attempts = await attemptsOf(platform, run);
  const uploads = await entriesOfRuns(platform.warehouse, pipeline, [run.id], UPLOADS_SHOWN);
  return { ...run, tasks: taskStates(pipeline, run, attempts), attempts, uploads };
}
