import { Mistake } from "../errors.ts";
import type { Run } from "../history/runs.ts";
import type { Project } from "../pipeline/model.ts";
import { takersOf } from "../pipeline/names.ts";
import { pipelineNamed } from "../pipeline/project.ts";
import type { Platform } from "../ports.ts";
import { type UploadRef, uploadRef } from "../upload.ts";
import { request, type Started } from "./request.ts";

/** Does what is missing from a run, or for an upload. With `from`, does that task and all after it again. */
export async function rerun(
  platform: Platform,
  project: Project,
  target: Run | UploadRef,
  from?: string,
): Promise<Started> {
  const isRun = "argument" in target;
  const pipelines = isRun ? [pipelineNamed(project, target.pipeline)] : takersOf(project, target.name);
  // Not the run's `from`, which would begin another edition, nor its event, which this is not.
  const { bucket, name, generation } = isRun ? target.argument : target;
  if (pipelines.length === 0)
    throw new Mistake(`No pipeline takes ${name}. Widen \`match\` in pipelines/ first.`);
  for (const pipeline of pipelines) {
    const tasks = pipeline.tasks.map((task) => task.name);
    if (from !== undefined && !tasks.includes(from))
      throw new Mistake(
        `The pipeline ${pipeline.name} has no task "${from}". Use one of: ${tasks.join(", ")}.`,
      );
  }

  // Redoing a later task must not give a rejected upload a second reading.
  const isLoading = name !== undefined && pipelines.every(({ load }) => load.name === (from ?? load.name));
  const argument = { ...(isLoading && { bucket, name, generation }), from };
  const uploads = isLoading && generation ? [uploadRef(platform.incoming.name, name, generation)] : [];
  const runs: Started["runs"] = [];
  for (const { name: pipeline } of pipelines) {
    // A run with no argument files no request, and so would not notice a changed task.
    if (!isLoading && !from) runs.push(await request(platform, pipeline, {}));
    else runs.push({ pipeline, id: await platform.executions.start(pipeline, argument, uploads[0]?.id) });
  }
  return { runs, uploads };
}
