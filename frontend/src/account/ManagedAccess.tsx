import { useResetPassword } from "../api/accounts";
import { Form, Section } from "../ui";
import { SignInLink } from "./Secret";
import { Tokens } from "./Tokens";

/** The ways into someone else's account, for a lead or an admin who manages it. */
export function ManagedAccess({ id, username }: { id: number; username: string }) {
  const reset = useResetPassword(id);
  return (
    <>
      <Section
        title="Password"
        intro="A reset ends their password, sessions and tokens, and gives you a sign-in link to pass on."
      >
        <Form
          submit="Reset password"
          mutation={reset}
          onSubmit={() => {
            if (confirm(`Sign ${username} out everywhere, and end their password and tokens?`))
              reset.mutate();
          }}
        />
        <SignInLink access={reset.data} />
      </Section>
      <Tokens account={id} />
    </>
  );
}
