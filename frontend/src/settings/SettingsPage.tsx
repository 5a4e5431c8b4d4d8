import { type Settings, useChangeSettings, useSettings } from "../api/projects";
import { covers } from "../api/session";
import { useProject } from "../shell/context";
import { Fields, Form, Input, Loaded, numberOf, Page, Section, Select, textOf } from "../ui";
import { GROUPS, type SettingField, type SettingGroup } from "./fields";

export default function SettingsPage() {
  const query = useSettings(useProject().slug);
  return (
    <Page title="Settings">
      <Loaded query={query}>
        {(settings) => GROUPS.map((group) => <Group key={group.title} group={group} settings={settings} />)}
      </Loaded>
    </Page>
  );
}

function Group({ group, settings }: { group: SettingGroup; settings: Settings }) {
  const { slug, role } = useProject();
  const change = useChangeSettings(slug);
  const locked = !covers(role, group.role);

  function valueOf(data: FormData, key: keyof Settings) {
    if (typeof settings[key] === "boolean") return data.has(key);
    return typeof settings[key] === "string" ? textOf(data, key) : (numberOf(data, key) ?? null);
  }

  return (
    <Section title={group.title} intro={locked && "Only an admin can change this."}>
      <Form
        submit="Save"
        mutation={change}
        disabled={locked}
        onSubmit={(data) =>
          change.mutate(Object.fromEntries(group.fields.map(({ key }) => [key, valueOf(data, key)])))
        }
        aside={change.isSuccess && <span role="status">Saved.</span>}
      >
        <Fields>
          {group.fields.map((field) => (
            <Control key={field.key} field={field} value={settings[field.key]} disabled={locked} />
          ))}
        </Fields>
      </Form>
    </Section>
  );
}

function Control({
  field,
  value,
  disabled,
}: {
  field: SettingField;
  value: Settings[keyof Settings];
  disabled: boolean;
}) {
  const common = { name: field.key, label: field.label, help: field.help, disabled };
  if (typeof value === "boolean") return <Input {...common} type="checkbox" defaultChecked={value} />;
  if (field.choices) {
    return (
      <Select {...common} defaultValue={value ?? ""}>
        {Object.entries(field.choices).map(([choice, title]) => (
          <option key={choice} value={choice}>
            {title}
          </option>
        ))}
      </Select>
    );
  }
  return (
    <Input
      {...common}
      type={typeof value === "string" ? "text" : "number"}
      step="any"
      defaultValue={value ?? ""}
    />
  );
}
