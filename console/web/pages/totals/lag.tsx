// Says that the totals on the page are not those of the rows that have loaded.
import { Clock } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Lag } from "../../../server/totals.ts";
import { Notice } from "../../parts/layout.tsx";
import { RunLink } from "../../parts/links.tsx";

const DOING = {
  running: "is working on them.",
  failed: "failed. Mend the cause and rerun it.",
  cancelled: "was stopped. Rerun it.",
};

export function Lagging({ lag: { run } }: { lag: Lag }): ReactNode {
  return (
    <Notice
      tone={run?.status === "running" ? "busy" : "warn"}
      Icon={Clock}
      title="Newer changes are not exported yet"
    >
      {run && run.status !== "succeeded" ? (
        <p>
          Run <RunLink id={run.id} /> {DOING[run.status]}
        </p>
      ) : (
        <p>
          The <Link href="/">overview</Link> has the runs.
        </p>
      )}
    </Notice>
  );
}
