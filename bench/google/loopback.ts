// Google Cloud on loopback: the cloud tests' emulators, and servers to put in front of them.
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { pathToFileURL } from "node:url";
import { jobName } from "../../core/workflow/names.ts";
import type { Env } from "../../platform/google/settings.ts";
import type { Command } from "../measure.ts";
import { inRepo } from "../places.ts";

export interface Server {
  url: string;
  stop(): Promise<void>;
}

interface Tools {
  startGcs(): Promise<Server & { createBucket(name: string, options: object): Promise<void> }>;
  startBigQuery(
    storage: Server,
  ): Promise<Server & { createDataset(project: string, id: string): Promise<void> }>;
}

const PROJECT = "bench";

export function deployedEnv(storage: Server, bigQuery: Server): Env {
  return {
    METADATA_SERVER_DETECTION: "none",
    GOOGLE_CLOUD_PROJECT: PROJECT,
    DROPLINE_REGION: "us-central1",
    DROPLINE_BIGQUERY_LOCATION: "US",
    DROPLINE_INCOMING_BUCKET: "incoming",
    DROPLINE_OUTGOING_BUCKET: "outgoing",
    DROPLINE_WORK_BUCKET: "work",
    DROPLINE_STORAGE_EMULATOR: storage.url,
    DROPLINE_BIGQUERY_EMULATOR: bigQuery.url,
    // It must be set, though nothing that is measured calls Workflows or Cloud Run.
    DROPLINE_APIS_EMULATOR: storage.url,
  };
}

/** A job of the sales pipeline, as Cloud Run starts it. */
export function jobCommand(kind: Parameters<typeof jobName>[0], env: Env): Command {
  const args = [kind, "--pipeline=sales", `--task=${kind}`, "--run=bench", "--round=1"];
  return {
    words: [process.execPath, "dist/jobs/main.js", ...args],
    cwd: inRepo(),
    env: { ...env, CLOUD_RUN_JOB: jobName(kind), CLOUD_RUN_EXECUTION: `${jobName(kind)}-bench` },
  };
}

/** Lends emulators that have the buckets and datasets, and nothing in them. */
export async function withEmulators<T>(use: (storage: Server, bigQuery: Server) => Promise<T>): Promise<T> {
  const tool = (file: string): Promise<Tools> => import(pathToFileURL(inRepo("test/cloud/tools", file)).href);
  const storage = await (await tool("gcs.js")).startGcs();
  const bigQuery = await (await tool("bigquery.js")).startBigQuery(storage);
  for (const name of ["incoming", "outgoing", "work"])
    await storage.createBucket(name, { versioning: name === "incoming" });
  for (const name of ["dropline", "sales_data"]) await bigQuery.createDataset(PROJECT, name);
  return use(storage, bigQuery).finally(() => Promise.all([bigQuery.stop(), storage.stop()]));
}

export async function serve(handle: http.RequestListener): Promise<Server> {
  const server = http.createServer({ keepAliveTimeout: 0 }, handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

export function forward(request: http.IncomingMessage, response: http.ServerResponse, target: Server): void {
  const { method, url: path, headers } = request;
  const onward = http.request(target.url, { method, path, headers }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
  );
  request.pipe(onward.on("error", () => response.destroy()));
}
