import { Link } from "react-router";
import { useOwnStanding } from "../api/labeling";
import { covers } from "../api/session";
import { useProject } from "../shell/context";
import { Empty, Notice } from "../ui";
import { useBelongings } from "./keeping/belongings";
import type { Desk } from "./keeping/desk";
import { useStore } from "./keeping/store";

const WHY_NOT = {
  paused: "A lead has to look at your recent work before you go on. Everything you submitted is kept.",
  failed: "You did not reach the pass mark of the screening. A lead can let you try again.",
  screening: "Your screening is waiting for more tasks. Your lead has been told.",
};

const LOADING = <p className="loading muted">Loading…</p>;

function NothingLeft() {
  const { slug, role } = useProject();
  const standing = useOwnStanding(slug, 10_000);
  if (!standing.isFetchedAfterMount) return LOADING;
  const state = standing.data?.state ?? "active";
  if (state !== "active") return <Empty>{WHY_NOT[state]}</Empty>;
  return (
    <Empty>
      Nothing is left for you to label. New tasks will appear here by themselves.{" "}
      {covers(role, "lead") ? (
        <Link to={`/projects/${slug}/batches`}>Open a batch</Link>
      ) : (
        "Ask your lead to open a batch."
      )}
    </Empty>
  );
}

/** Says why there is no task, and what to do about it. */
export function NoTask({ desk }: { desk: Desk }) {
  const { shortage, refusal, obstacle } = useStore(desk);
  const isSending = useStore(useBelongings().outbox).letters.some((letter) => !letter.refusal);
  if (obstacle) return <Empty>The next task will appear as soon as the server can be asked.</Empty>;
  if (shortage === "refused") return <Notice tone="warning">{refusal}</Notice>;
  return shortage === null || isSending ? LOADING : <NothingLeft />;
}
