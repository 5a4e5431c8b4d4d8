import { Link, useParams } from "react-router";
import type { Schemas } from "../api/client";
import {
  type GoldImport,
  useGoldFromLabel,
  useGoldList,
  useGoldSuggestions,
  useImportGold,
} from "../api/gold";
import { useSettings } from "../api/projects";
import "../browse/browse.css";
import { Excerpt } from "../browse/parts";
import { FileChooser } from "../importing/FileChooser";
import { Pager, usePage } from "../review/Pager";
import "../review/review.css";
import { callOf, firstErrors } from "../review/wording";
import { RunPanel } from "../runs/RunPanel";
import { useProject } from "../shell/context";
import { count, ErrorNotice, Figure, Figures, Loaded, Notice, Page, percent, Section, Table } from "../ui";
import { GoldEditor } from "./GoldEditor";

export default function GoldPage() {
  const id = Number(useParams()["*"]);
  return id ? <GoldEditor key={id} id={id} /> : <AllGold />;
}

function AllGold() {
  const { slug } = useProject();
  const list = useGoldList(slug, usePage());
  return (
    <Page
      title="Gold"
      intro="Solutions whose first error you know. They screen newcomers, and are mixed unseen into everyone’s tasks."
      actions={<Link to={`/projects/${slug}/settings`}>Settings</Link>}
    >
      <Loaded query={list}>
        {(gold) => (
          <>
            <Summary gold={gold} />
            <Import />
            <Suggestions />
            <Section
              title="All gold"
              intro="The most missed come first. When good labelers miss one, suspect the gold."
            >
              <Table
                label="Gold"
                rows={gold.items}
                rowKey={(item) => item.solution}
                columns={[
                  {
                    title: "Problem",
                    className: "wide-text",
                    cell: (item) => <Excerpt text={item.problem} />,
                  },
                  {
                    title: "First error",
                    className: "nowrap",
                    cell: (item) => (
                      <Link to={`/projects/${slug}/gold/${item.solution}`}>
                        {firstErrors(item.first_errors)}
                      </Link>
                    ),
                  },
                  { title: "Agreed", className: "number", cell: agreedOn },
                ]}
                empty={
                  <>
                    None yet. Import some, or{" "}
                    <Link to={`/projects/${slug}/browse/solutions`}>open a solution</Link> and choose “Make
                    gold”.
                  </>
                }
              />
              <Pager pages={gold.pages} />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function agreedOn({ is_retired, agreed, answered }: Schemas["GoldItem"]) {
  if (answered > 0 && !is_retired) return `${agreed} of ${answered}`;
  return <span className="muted">{is_retired ? "Retired" : "Not yet seen"}</span>;
}

function Summary({ gold }: { gold: Schemas["GoldList"] }) {
  const settings = useSettings(useProject().slug).data;
  if (!settings) return null;
  const { screening, screening_size: size = 0, gold_rate: rate = 0, pass_mark: mark = 0 } = settings;
  return (
    <div className="stack">
      <Figures>
        <Figure
          label="In use"
          value={count(gold.live)}
          detail={`${count(gold.without_error)} with no error`}
        />
        <Figure label="Mixed in" value={percent(rate)} detail="of a labeler’s tasks" />
        <Figure
          label="Screening"
          value={screening ? count(size, "task") : "Off"}
          detail={screening && "for each newcomer"}
        />
        <Figure label="Pass mark" value={percent(mark)} />
      </Figures>
      {screening && gold.live < size && (
        <Notice tone="warning">
          No newcomer can finish screening until you add {size - gold.live} more.
        </Notice>
      )}
      {gold.without_reference > 0 && (
        <Notice>
          No reference answer: {count(gold.without_reference)} of these. That would give them away, so they
          are used in screening, and otherwise only in place of a task that has none either.
        </Notice>
      )}
    </div>
  );
}

function Suggestions() {
  const { slug } = useProject();
  const { data } = useGoldSuggestions(slug);
  const make = useGoldFromLabel(slug);
  if (!data?.length) return null;
  return (
    <details>
      <summary>Suggestions: labels that a lead gave, or that two people agree on</summary>
      <ErrorNotice error={make.error} />
      <Table
        label="Suggestions"
        rows={data}
        rowKey={(label) => label.id}
        columns={[
          { title: "Problem", className: "wide-text", cell: (label) => <Excerpt text={label.problem} /> },
          {
            title: "First error",
            className: "nowrap",
            cell: (label) => (
              <Link to={`/projects/${slug}/gold/${label.solution}?label=${label.id}`}>{callOf(label)}</Link>
            ),
          },
          { title: "From", className: "nowrap", cell: (label) => (label.is_final ? "Review" : "Agreement") },
          {
            title: "Action",
            className: "nowrap",
            cell: (label) => (
              <button className="quiet" disabled={make.isPending} onClick={() => make.mutate(label.id)}>
                Make gold
              </button>
            ),
          },
        ]}
      />
    </details>
  );
}

function Import() {
  const start = useImportGold(useProject().slug);
  return (
    <div className="stack">
      <FileChooser
        label="Gold to import"
        onUploaded={(upload) => (upload ? start.mutate(upload.id) : start.reset())}
      >
        Any labeled file, such as ProcessBench or a PRM800K dump; or rows with <code>problem</code>,{" "}
        <code>reference_answer</code>, <code>steps</code> and <code>first_errors</code>, counted from 0.
      </FileChooser>
      <ErrorNotice error={start.error} />
      {start.data && (
        <RunPanel id={start.data.id}>{(result) => <Imported {...(result as GoldImport)} />}</RunPanel>
      )}
    </div>
  );
}

function Imported({ added, known, left_out }: GoldImport) {
  return (
    <p>
      Gold added: {count(added)}. Already gold: {count(known)}. Rows left out: {count(left_out)}.
    </p>
  );
}
