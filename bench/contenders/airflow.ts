// The four-task DAG on an Airflow that is already running, from the REST call to the mail's arrival.
import { randomUUID } from "node:crypto";
import path from "node:path";
import { freePort, memoryOf, peakDuring, secondsSince, start, until } from "../measure.ts";
import { PEERS, pythonEnv, pythonWith, scratch } from "../places.ts";
import { inMegabytes } from "../report.ts";
import { asPeer, type Contender } from "./contender.ts";

/** No task defers, so there is no triggerer. The scheduler's log server would listen on every address. */
const SERVICES = [["api-server"], ["scheduler", "--skip-serve-logs"], ["dag-processor"]];

function settings(home: string, port: number): NodeJS.ProcessEnv {
  return {
    ...pythonEnv(home),
    AIRFLOW_HOME: home,
    AIRFLOW__CORE__DAGS_FOLDER: path.join(PEERS, "dags"),
    AIRFLOW__CORE__LOAD_EXAMPLES: "False",
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False",
    // For speed: tasks fork from ready workers, the scheduler hardly sleeps, and the DAG is not parsed again.
    // A chain needs few workers, and each costs memory. Its database is the default, SQLite.
    AIRFLOW__CORE__EXECUTOR: "LocalExecutor",
    AIRFLOW__CORE__PARALLELISM: "2",
    AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME: "0.05",
    AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "3600",
    AIRFLOW__LOGGING__LOGGING_LEVEL: "WARNING",
    // Loopback only. Metrics and traces are off by default, and the default host name asks DNS.
    AIRFLOW__API__HOST: "127.0.0.1",
    AIRFLOW__API__PORT: String(port),
    AIRFLOW__API__BASE_URL: `http://127.0.0.1:${port}`,
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: `http://127.0.0.1:${port}/execution/`,
    AIRFLOW__CORE__HOSTNAME_CALLABLE: "socket.gethostname",
    AIRFLOW__SCHEDULER__ENABLE_HEALTH_CHECK: "False",
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS: "True",
    AIRFLOW__API_AUTH__JWT_SECRET: randomUUID() + randomUUID(),
  };
}

export async function airflow(): Promise<Contender> {
  const python = await pythonWith("airflow");
  const [cwd, port] = [scratch(), await freePort()];
  const env = settings(cwd, port);
  console.error("Starting Airflow…");
  await start({ words: [python, "-m", "airflow", "db", "migrate"], cwd, env }).output;
  const services = SERVICES.map((words) => start({ words: [python, "-m", "airflow", ...words], cwd, env }));
  const pids = services.map(({ pid }) => pid);
  const unlessDown = <T>(work: Promise<T>): Promise<unknown> =>
    Promise.race([work, ...services.map(({ output }) => output)]);

  let token = "";
  async function call(route: string, body?: object): Promise<Record<string, string | undefined>> {
    const response = await fetch(`http://127.0.0.1:${port}${route}`, {
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`Airflow's ${route}: ${response.status} ${await response.text()}`);
    return (await response.json()) as Record<string, string>;
  }
  async function isReady(): Promise<boolean> {
    token ||= (await call("/auth/token")).access_token ?? "";
    return Boolean(await call("/api/v2/dags/sales"));
  }
  await unlessDown(until("Airflow to start", () => isReady().catch(() => false)));

  let idleBytes = NaN;
  return {
    get note() {
      return `Airflow was already running, in ${inMegabytes(idleBytes)} when idle. One DAG run loads all the files.`;
    },
    run: (files, folder) =>
      asPeer(files, folder, async (conf, isMailed) => {
        idleBytes = memoryOf(pids);
        const began = performance.now();
        const { dag_run_id: id = "" } = await call("/api/v2/dags/sales/dagRuns", {
          logical_date: null,
          conf,
        });
        async function hasSucceeded(): Promise<boolean> {
          const { state } = await call(`/api/v2/dags/sales/dagRuns/${encodeURIComponent(id)}`);
          if (state === "failed") throw new Error("Airflow's DAG run failed.");
          return state === "success";
        }
        // Asked seldom, since answering takes Airflow's time. The next contender waits for the run's end.
        const ended = until("the DAG run", hasSucceeded, 2000);
        const mailed = until("Airflow's mail", isMailed, 5);
        const peakBytes = await peakDuring(pids, unlessDown(Promise.race([mailed, ended])));
        const seconds = secondsSince(began);
        await ended;
        return { seconds, peakBytes };
      }),
    async close() {
      await Promise.all(services.map((service) => service.stop()));
    },
  };
}
