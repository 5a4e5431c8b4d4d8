import { useState } from "react";
import {
  type ImportSummary,
  type Preview,
  type Reading,
  type Upload,
  useImport,
  usePreview,
} from "../api/imports";
import { RunPanel } from "../runs/RunPanel";
import { useProject } from "../shell/context";
import { Fields, Form, Input, Loaded, Notice, Section, Select, textOf } from "../ui";
import { type FieldMap, Mapping, pairsOf } from "./Mapping";
import { ENCODINGS, FIXED_SHAPES, SHAPES, SPLITTINGS } from "./names";
import { PreviewRows } from "./PreviewRows";
import { Summary } from "./Summary";

export function ImportForm({ upload }: { upload: Upload }) {
  const [chosen, setChosen] = useState<FieldMap>({});
  const [splitting, setSplitting] = useState<Splitting>("auto");
  const [encoding, setEncoding] = useState<string>();
  const reading = { splitting, encoding, map: pairsOf(chosen) };
  const query = usePreview(useProject().slug, upload.id, reading);
  return (
    <Loaded query={query}>
      {(preview) => (
        <>
          <Section title="Fields" intro={preview.layout && `Read as ${SHAPES[preview.layout.shape]}.`}>
            {preview.error && <Notice tone="error">{preview.error}</Notice>}
            {preview.columns.length > 0 && !FIXED_SHAPES.includes(preview.layout?.shape ?? "") && (
              <Mapping preview={preview} chosen={chosen} onChange={setChosen}>
                <SplittingChoice preview={preview} value={splitting} onChange={setSplitting} />
              </Mapping>
            )}
            {preview.layout?.notes.map((note) => (
              <Notice key={note}>{note}</Notice>
            ))}
            {(preview.guessed_encoding ?? encoding) && (
              <Fields>
                <Select
                  label="Encoding"
                  help="The same as --encoding."
                  value={encoding ?? ""}
                  onChange={({ target }) => setEncoding(target.value || undefined)}
                >
                  <Options names={ENCODINGS} />
                </Select>
              </Fields>
            )}
            {preview.warnings.map((warning) => (
              <Notice key={warning} tone="warning">
                {warning}
              </Notice>
            ))}
          </Section>
          {!preview.error && (
            <>
              <PreviewRows preview={preview} />
              <Start
                upload={upload}
                reading={reading}
                hasLabels={preview.rows.some(({ steps }) => steps[0] && steps[0].rating !== null)}
                disabled={query.isPlaceholderData}
              />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

type Splitting = Reading["splitting"];

interface SplittingProps {
  preview: Preview;
  value: Splitting;
  onChange: (splitting: Splitting) => void;
}

function SplittingChoice({ preview, value, onChange }: SplittingProps) {
  const { response, responses } = preview.layout?.fields ?? {};
  return (
    (response ?? responses) && (
      <Select
        label="Cut responses into steps"
        value={value}
        onChange={({ target }) => onChange(target.value as Splitting)}
      >
        <Options names={SPLITTINGS} />
      </Select>
    )
  );
}

function Options({ names }: { names: Record<string, string> }) {
  return Object.entries(names).map(([value, name]) => (
    <option key={value} value={value}>
      {name}
    </option>
  ));
}

interface StartProps {
  upload: Upload;
  reading: Reading;
  hasLabels: boolean;
  disabled: boolean;
}

function Start({ upload, reading, hasLabels, disabled }: StartProps) {
  const start = useImport(useProject().slug, upload.id);
  const submit = (data: FormData, dry_run: boolean) =>
    start.mutate({
      ...reading,
      dry_run,
      split: textOf(data, "split") === "test" ? "test" : "train",
      skip_bad: data.has("skip_bad"),
      replace_references: data.has("replace_references"),
      labeled_by_model: textOf(data, "labeled_by_model").trim() || undefined,
    });
  const check = (
    <button
      type="button"
      disabled={disabled || start.isPending}
      onClick={({ currentTarget }) => submit(new FormData(currentTarget.form ?? undefined), true)}
    >
      Check without importing
    </button>
  );
  return (
    <Section title="Import the file">
      <Form
        submit="Import"
        mutation={start}
        disabled={disabled}
        onSubmit={(data) => submit(data, false)}
        aside={check}
      >
        <Fields>
          <Select name="split" label="Use the problems for" help="A test problem stays held out for good.">
            <option value="train">Training</option>
            <option value="test">The test split</option>
          </Select>
          {hasLabels && (
            <Input
              name="labeled_by_model"
              label="Labeled by the model"
              help="Leave it empty if people made these labels."
            />
          )}
          <Input
            type="checkbox"
            name="skip_bad"
            label="Skip bad lines"
            help="Otherwise one bad line stops the whole file. The same as --skip-bad."
          />
          <Input
            type="checkbox"
            name="replace_references"
            label="Replace reference answers"
            help="Where the file has another for a stored problem, take it and grade again."
          />
        </Fields>
      </Form>
      {start.data && (
        <RunPanel id={start.data.id}>{(result) => <Summary summary={result as ImportSummary} />}</RunPanel>
      )}
    </Section>
  );
}
