import { useState } from "react";
import type { Preview } from "../api/imports";
import { MathAnswer, MathText } from "../math";
import { count, Notice, Section } from "../ui";

const RATINGS: Record<number, [string, string]> = {
  1: ["+1", "good"],
  0: ["0", "neutral"],
  [-1]: ["−1", "bad"],
};

export function PreviewRows({ preview: { rows, bad_lines } }: { preview: Preview }) {
  const [index, setIndex] = useState(0);
  const row = rows[index % rows.length];
  const another = rows.length > 1 && (
    <button className="quiet" onClick={() => setIndex(index + 1)}>
      Row {(index % rows.length) + 1} of the first {rows.length}: show the next
    </button>
  );
  return (
    <Section title="Preview" actions={another}>
      {bad_lines.length > 0 && <Notice tone="error">{bad_lines.join("\n")}</Notice>}
      {row && <Row row={row} />}
    </Section>
  );
}

function Row({ row }: { row: Preview["rows"][number] }) {
  return (
    <div className="card stack preview-row">
      <MathText text={row.problem} />
      <p>
        <span className="muted">Reference answer: </span>
        {row.reference_answer === null ? "none" : <MathAnswer text={row.reference_answer} />}
      </p>
      {row.solutions > 1 && <p className="muted">The first of its {count(row.solutions, "solution")}:</p>}
      {row.steps.length > 0 && (
        // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a long solution must scroll by keyboard
        <ol aria-label="Steps" tabIndex={0}>
          {row.steps.map(({ text, rating }, index) => {
            const [sign, tone] = rating === null ? [] : (RATINGS[rating] ?? []);
            return (
              <li key={index}>
                <span className="muted small">{index + 1}</span>
                <MathText text={text} />
                <strong className={tone}>{sign}</strong>
              </li>
            );
          })}
        </ol>
      )}
    </div>
  );
}
