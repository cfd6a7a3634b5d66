// Follows the files that were dropped on this page through their runs.
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { count, oneLine } from "../../../core/text.ts";
import type { RunPage } from "../../server/run.ts";
import type { UploadPage } from "../../server/upload.ts";
import { useLive } from "../api.ts";
import { UploadLink } from "./links.tsx";
import { Badge, Mark, STATUS } from "./status.tsx";

export interface Dropped {
  file: File;
  /** Once it has been stored. */
  id?: string;
  problem?: string | undefined;
}

const FOLLOWED = 4;

export function Tray({ dropped, onClose }: { dropped: Dropped[]; onClose: () => void }): ReactNode {
  // One that could not be stored is on no other page.
  const isShown = ({ problem }: Dropped, at: number): boolean =>
    Boolean(problem) || at >= dropped.length - FOLLOWED;
  const hidden = dropped.length - dropped.filter(isShown).length;
  return (
    <aside className="tray card" aria-label="Dropped files">
      <header>
        <h2>Dropped files</h2>
        <button type="button" className="plain" aria-label="Dismiss" onClick={onClose}>
          <X aria-hidden />
        </button>
      </header>
      <ul aria-live="polite">
        {hidden > 0 && (
          <li>
            <Link href="/uploads">{count(hidden, "earlier file")}</Link>
          </li>
        )}
        {dropped.map(
          (each, at) =>
            isShown(each, at) && (
              <li key={at}>
                {each.id && !each.problem ? (
                  <Progress id={each.id} name={each.file.name} />
                ) : (
                  <Unheard name={each.file.name} problem={each.problem} />
                )}
              </li>
            ),
        )}
      </ul>
    </aside>
  );
}

function Unheard({ name, problem }: { name: string; problem?: string | undefined }): ReactNode {
  return (
    <>
      <span className="name">{oneLine(name)}</span>
      {problem ? <p className="bad">{problem}</p> : <p className="quiet">On its way…</p>}
    </>
  );
}

function Progress({ id, name }: { id: string; name: string }): ReactNode {
  // There is no such upload until the trigger has heard of it.
  const { data } = useLive<UploadPage>(`/uploads/${id}`);
  if (!data) return <Unheard name={name} />;
  return (
    <>
      <div className="row spread">
        <UploadLink id={id} name={name} />
        <Badge status={data.upload.status} />
      </div>
      {data.readings.map(({ pipeline, summary, run, version }) => (
        <div key={pipeline}>
          <p className="quiet">{oneLine(summary)}</p>
          {version !== null && <Steps run={run} />}
        </div>
      ))}
    </>
  );
}

function Steps({ run }: { run: string }): ReactNode {
  const { data } = useLive<RunPage>(`/runs/${run}`);
  return (
    <Link href={`/runs/${run}`} className="steps">
      {data?.tasks.map(({ name, status }) => (
        <span key={name} className={`badge ${STATUS[status].tone}`}>
          <Mark status={status} />
          {name}
          <span className="unseen">: {STATUS[status].label}</span>
        </span>
      ))}
    </Link>
  );
}
