// `dropline drop` in a fresh project, from the process's start to its exit.
import fs from "node:fs";
import path from "node:path";
import { start, timed } from "../measure.ts";
import { inRepo, remove } from "../places.ts";
import { type Contender, hasMail, type Outcome } from "./contender.ts";

const FILES_PER_DROP = 500;
export const CLI = [process.execPath, inRepo("dist/cli/main.js")];
/** So that no setting sends the mail elsewhere. */
const env = { ...process.env, DROPLINE_LOCAL_SMTP_URL: "" };

export async function init(project: string): Promise<void> {
  await start({ words: [...CLI, "init"], cwd: project, env }).output;
}

export async function drop(files: string[], project: string): Promise<Outcome> {
  const mail = path.join(project, ".dropline/mail");
  remove(mail);
  const measure = await timed({ words: [...CLI, "drop", ...files], cwd: project, env });
  if (!hasMail(mail)) throw new Error(`dropline sent no mail:\n${measure.output}`);
  const outgoing = path.join(project, ".dropline/buckets/outgoing");
  const days = fs.readdirSync(outgoing).filter((name) => name.endsWith(".csv"));
  return { ...measure, exported: path.join(outgoing, days.sort().at(-1) ?? "") };
}

export async function dropMany(files: string[], project: string): Promise<void> {
  for (let at = 0; at < files.length; at += FILES_PER_DROP)
    await drop(files.slice(at, at + FILES_PER_DROP), project);
}

export const dropline = async (): Promise<Contender> => ({
  async run(files, folder) {
    await init(folder);
    return drop(files, folder);
  },
});
