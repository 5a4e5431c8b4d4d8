import { useEffect } from "react";
import { Link } from "react-router";
import type { Task } from "../api/labeling";
import { covers } from "../api/session";
import { prepare } from "../math";
import { useProject } from "../shell/context";
import { Empty, Notice } from "../ui";
import { useBelongings } from "./keeping/belongings";
import type { Desk } from "./keeping/desk";
import { useStore } from "./keeping/store";
import { PracticeOffer } from "./practice/PracticeOffer";
import { TaskScreen } from "./task/TaskScreen";

function useOpen(desk: Desk) {
  // A stored label can open the way to more tasks, as the last one of a screening does.
  const { lastStored } = useStore(useBelongings().outbox);
  useEffect(() => {
    if (lastStored !== null) void desk.fill();
  }, [desk, lastStored]);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("pageshow", () => desk.open(), listening);
    addEventListener("online", () => desk.fill(), listening);
    addEventListener("pagehide", () => desk.close(), listening);
    desk.open();
    return () => {
      listening.abort();
      desk.close();
    };
  }, [desk]);
}

/** Typeset what is about to be shown, one text at a time, so that no key press waits behind it. */
function useTypesetAhead(tasks: Task[]) {
  useEffect(() => {
    const texts = tasks.flatMap((task) => [task.problem, ...task.steps]);
    const timer = setInterval(() => {
      const text = texts.shift();
      if (text === undefined) clearInterval(timer);
      else prepare(text);
    });
    return () => clearInterval(timer);
  }, [tasks]);
}

function NoTask({ desk }: { desk: Desk }) {
  const { slug, role } = useProject();
  const { shortage, refusal, obstacle } = useStore(desk);
  if (obstacle) return <Empty>The next task will appear as soon as the server can be asked.</Empty>;
  if (shortage === "refused") return <Notice tone="warning">{refusal}</Notice>;
  if (shortage === null) return <p className="loading muted">Loading…</p>;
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

export function Tasks({ desk }: { desk: Desk }) {
  const { tasks, isStale } = useStore(desk);
  const [task] = tasks;
  useOpen(desk);
  useTypesetAhead(tasks);

  return (
    <>
      <title>Label · Stepmark</title>
      <h1 className="visually-hidden">Label</h1>
      <div className="notices column">
        <PracticeOffer />
        {task && isStale && (
          <Notice tone="warning">
            You have already submitted this task, in another tab.{" "}
            <button className="quiet" onClick={() => desk.advance()}>
              Go to the next
            </button>
          </Notice>
        )}
      </div>
      {task ? (
        <TaskScreen
          task={task}
          onWorking={(draft) => desk.keepAlive(draft)}
          onSubmitted={() => desk.advance()}
        />
      ) : (
        <div className="column no-task">
          <NoTask desk={desk} />
        </div>
      )}
    </>
  );
}
