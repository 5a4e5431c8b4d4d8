import { useSetPassword } from "../api/session";
import { useMe } from "../shell/context";
import { Form, Input, Page, Section, textOf } from "../ui";

export default function AccountPage() {
  const me = useMe();
  const change = useSetPassword();
  return (
    <Page narrow title={me.username} intro={`Exports show you only as ${me.uuid}.`}>
      <Section
        title="Password"
        intro={
          !me.has_password && "A sign-in link works once. With a password you can come back without one."
        }
      >
        <Form
          submit="Save password"
          mutation={change}
          onSubmit={(data, form) =>
            change.mutate(textOf(data, "password"), { onSuccess: () => form.reset() })
          }
          aside={change.isSuccess && <span role="status">Saved.</span>}
        >
          <input hidden readOnly autoComplete="username" value={me.username} />
          <Input
            label="New password"
            help="At least 10 characters."
            name="password"
            type="password"
            autoComplete="new-password"
            required
          />
        </Form>
      </Section>
    </Page>
  );
}
