// The notify job: one mail for each edition, oldest first, once its files are in place.
import { isNumeric } from "../../core/columns.ts";
import { changesAsText, describeChange, describeOutcome } from "../../core/describe.ts";
import type { TotalsData } from "../../core/mail/data.ts";

import { notifyList } from "../../core/mail/recipients.ts";
import type { NotifyTask } from "../../core/pipeline/model.ts";
import { type Export, isInPlace, readExports } from "../../core/records/exports.ts";
import { latest } from "../../core/tables/entry.ts";
import { Ledger } from "../../core/tables/ledger.ts";
import { type Due, readVersionRow, type VersionRow } from "../../core/tables/version.ts";
import { dueOf, type Job } from "../job.ts";

import { deliver, summarizeMails } from "./deliver.ts";

const UPLOADS_SHOWN = 20;

interface Edition {
  edition: number;
  version: number;
  date: string;
  exports: Export[];
}

export async function notify(job: Job, task: NotifyTask): Promise<string> {
  const { warehouse, pipeline } = job;
  const row = await readVersionRow(warehouse, pipeline);
  const due = dueOf(row, task);
  const editions = due ? await finishedEditions(job, task, row, due) : [];
  await deliver(job, task.name, async ({ sent, version: mailedVersion = 0 }) => {
    const next = editions.find(({ edition }) => edition > sent);
    if (!next) return undefined;
    const recipients = notifyList(pipeline, task);
    const data = await describeEdition(job, next, next.exports[0]?.sinceVersion ?? mailedVersion);
    return {
      position: next.edition,
      version: next.version,
      mail: { recipients, template: task.template, data },
    };
  });
  return summarizeMails(job);
}

/** The editions that every export before this task has finished with, each with its files. */
async function finishedEditions(job: Job, task: NotifyTask, row: VersionRow, due: Due): Promise<Edition[]> {
  const lists: Export[][] = [];
  let horizon = due.edition;
  for (const { name, uses } of job.pipeline.tasks) {
    if (uses !== "export" || !task.upstream.includes(name)) continue;
    const placed: Export[] = [];
    for (const entry of (await readExports(job.work, job.pipeline.name, name)).value ?? []) {
      if (await isInPlace(job.outgoing, entry)) placed.push(entry);
    }
    const reached = placed.at(-1)?.edition ?? 0;
    if (reached < (row.due.get(name)?.edition ?? 0)) horizon = Math.min(horizon, reached);
    lists.push(placed);
  }
  const editions = [...lists.flat(), { ...due, version: row.version }]
    .filter(({ edition }) => edition >= due.since && edition <= horizon)
    .sort((a, b) => a.edition - b.edition)
    .map(({ edition, version, date }) => {
      const exports = lists.flatMap(
        (list) => list.findLast((e) => e.edition <= edition && e.version === version) ?? [],
      );
      // The subject's date is how readers find the file.
      const newest = exports.toSorted((a, b) => b.edition - a.edition)[0];
      return { edition, version, date: newest?.date ?? date, exports };
    });
  // An edition that only asks for the mail again stands in for an unsent one with the same files.
  const files = (edition?: Edition): string | undefined =>
    edition?.exports.map(({ history }) => history).join();
  return editions.filter((edition, at) => files(edition) !== files(editions[at + 1]));
}

async function describeEdition(
  job: Job,
  { exports, ...edition }: Edition,
  sinceVersion: number,
): Promise<TotalsData> {
  const ledger = new Ledger(job.warehouse, job.pipeline);
  const entries = [...latest(await ledger.between("version", sinceVersion, edition.version)).values()];
  const uploads = entries
    .map((entry) => {
      const corrects = entry.changedBy !== null || entry.status === "replaced";
      const isRepeat = entry.details.sameAs !== undefined && !corrects;
      return {
        id: entry.id,
        name: entry.name,
        summary: describeOutcome(entry),
        notes: corrects ? [] : (entry.details.notes ?? []),
        corrects,
        retract_command: isRepeat ? job.platform.command(`retract ${entry.id}`) : "",
      };
    })
    // A correction or a possible double count must not be among those left out.
    .sort(
      (a, b) =>
        Number(b.corrects || b.retract_command !== "") - Number(a.corrects || a.retract_command !== ""),
    );
  return {
    ...edition,
    pipeline: job.pipeline.name,
    run: job.run,
    correction: uploads.some(({ corrects }) => corrects),
    uploads: uploads.slice(0, UPLOADS_SHOWN),
    more_uploads: Math.max(0, uploads.length - UPLOADS_SHOWN),
    exports: exports.map((entry) => describeExport(job, entry)),
  };
}

function describeExport(
  { outgoing }: Job,
  { file, history, rows, columns, changes, changed }: Export,
): TotalsData["exports"][number] {
  return {
    name: file,
    rows,
    file: { uri: outgoing.uri(file), link: outgoing.link(file) },
    history: { uri: outgoing.uri(history), link: outgoing.link(history) },
    changed,
    columns: columns.map((column) => ({ name: column.name, numeric: isNumeric(column) })),
    changes: changes.map((change) => describeChange(columns, change)),
    changes_as_text: changesAsText(columns, changes),
  };
}
