import { Link } from "react-router";
import { useSettings } from "../api/projects";
import { type Member, type MemberRecord, useChangeStanding, useMemberRecord } from "../api/team";
import { callOf, firstErrors } from "../review/wording";
import { useProject } from "../shell/context";
import {
  count,
  Empty,
  ErrorNotice,
  Figure,
  Figures,
  Loaded,
  moment,
  Notice,
  Page,
  percent,
  Section,
  Table,
} from "../ui";
import { hours, interval, NONE, pace, shareOf, stateOf } from "./figures";
import { SetAsides } from "./SetAsides";

const DECISIONS = {
  pause: { title: "Pause", from: ["new", "screening", "active"] },
  resume: { title: "Resume", from: ["paused"] },
  admit: { title: "Admit", from: ["new", "screening", "failed"] },
  screen_again: { title: "Screen again", from: ["active", "paused", "failed"] },
};

export function MemberPage({ id }: { id: number }) {
  const { slug } = useProject();
  return (
    <Loaded query={useMemberRecord(slug, id)}>
      {(record) => (
        <Page
          title={record.person.username}
          actions={
            <Link
              to={`/projects/${slug}/browse/labels?${new URLSearchParams({ person: record.person.username })}`}
            >
              Their labels
            </Link>
          }
        >
          <Standing person={record.person} />
          <Totals person={record.person} />
          <GoldAnswers answers={record.answers} />
          <SetAsides record={record} />
          <Weeks weeks={record.weeks} />
          <TooFast labels={record.too_fast} />
        </Page>
      )}
    </Loaded>
  );
}

function Standing({ person }: { person: Member }) {
  const { slug } = useProject();
  const decide = useChangeStanding(slug, person.id);
  const isScreened = useSettings(slug).data?.screening && person.role === "labeler";
  const offered = (Object.keys(DECISIONS) as (keyof typeof DECISIONS)[]).filter((action) => {
    const needsScreening = action === "screen_again" || (action === "admit" && person.state !== "failed");
    return person.role && DECISIONS[action].from.includes(person.state) && (isScreened || !needsScreening);
  });
  return (
    <div className="stack">
      <Notice tone={person.state === "paused" || person.state === "failed" ? "warning" : undefined}>
        <div className="heading row">
          <span>
            <b>{stateOf(person)}.</b> {person.reason}
          </span>
          <span className="row">
            {offered.map((action) => (
              <button key={action} disabled={decide.isPending} onClick={() => decide.mutate(action)}>
                {DECISIONS[action].title}
              </button>
            ))}
          </span>
        </div>
      </Notice>
      <ErrorNotice error={decide.error} />
    </div>
  );
}

function Totals({ person: { work, gold_agreement: share, gold_answers } }: { person: Member }) {
  return (
    <Figures>
      <Figure
        label="Agrees with gold"
        value={share ? percent(share.value) : NONE}
        detail={share && `${interval(share)}, ${count(gold_answers, "task")}`}
      />
      <Figure label="Tasks" value={count(work.tasks)} detail={`in ${hours(work.time)} hours`} />
      <Figure label="A step" value={pace(work.step_time)} detail={`${pace(work.task_time)} a task`} />
      <Figure
        label="Too fast"
        value={shareOf(work.too_fast, work.tasks)}
        detail={count(work.too_fast, "task")}
      />
      <Figure
        label="Gave up"
        value={shareOf(work.given_up, work.tasks)}
        detail={count(work.given_up, "task")}
      />
    </Figures>
  );
}

function GoldAnswers({ answers }: Pick<MemberRecord, "answers">) {
  const gold = `/projects/${useProject().slug}/gold`;
  const missed = answers.filter((answer) => !answer.agrees);
  if (answers.length === 0) {
    return (
      <Empty>
        They have answered no gold yet. <Link to={gold}>Add gold</Link> to measure them.
      </Empty>
    );
  }
  return (
    <Section title="Gold" intro={`Their latest ${count(answers.length, "answer")}, oldest first.`}>
      <ol className="gold-marks">
        {[...answers].reverse().map(({ id, solution, agrees, created_at }) => {
          const name = `${agrees ? "Agreed" : "Missed"}, ${moment(created_at)}`;
          return (
            <li key={id}>
              <Link
                to={`${gold}/${solution}`}
                className={agrees ? "" : "missed"}
                aria-label={name}
                title={name}
              >
                {agrees ? "✓" : "✕"}
              </Link>
            </li>
          );
        })}
      </ol>
      {missed.length > 0 && (
        <details>
          <summary>What they missed</summary>
          <Table
            label="Missed gold"
            rows={missed}
            rowKey={(answer) => answer.id}
            columns={[
              {
                title: "When",
                cell: (one) => <Link to={`${gold}/${one.solution}`}>{moment(one.created_at)}</Link>,
              },
              { title: "In", cell: (one) => (one.is_screening ? "Screening" : "Quality control") },
              { title: "They said", cell: callOf },
              { title: "Gold says", cell: (one) => firstErrors(one.first_errors) },
            ]}
          />
        </details>
      )}
    </Section>
  );
}

function Weeks({ weeks }: Pick<MemberRecord, "weeks">) {
  if (weeks.length === 0) return null;
  return (
    <Section title="By week" intro="Weeks begin on Monday, in UTC. Time counts only while the tab is active.">
      <Table
        label="Weeks"
        rows={weeks}
        rowKey={(row) => row.week}
        columns={[
          { title: "Week of", cell: (row) => row.week.slice(0, 10) },
          { title: "Hours", className: "number", cell: (row) => hours(row.time) },
          { title: "Tasks", className: "number", cell: (row) => count(row.tasks) },
          { title: "Gave up", className: "number", cell: (row) => count(row.given_up) },
          { title: "Too fast", className: "number", cell: (row) => count(row.too_fast) },
          { title: "Set aside", className: "number", cell: (row) => count(row.set_aside) },
        ]}
      />
    </Section>
  );
}

function TooFast({ labels }: { labels: MemberRecord["too_fast"] }) {
  const review = `/projects/${useProject().slug}/review`;
  if (labels.length === 0) return null;
  return (
    <details>
      <summary>Their latest tasks at under 3 seconds a step</summary>
      <Table
        label="Fast tasks"
        rows={labels}
        rowKey={(label) => label.id}
        columns={[
          {
            title: "When",
            cell: (label) => <Link to={`${review}/${label.id}`}>{moment(label.created_at)}</Link>,
          },
          { title: "Steps", className: "number", cell: (label) => label.steps_read },
          { title: "Time", className: "number", cell: (label) => pace(label.total_time) },
        ]}
      />
    </details>
  );
}
