import { useResetPassword } from "../api/accounts";
import { ErrorNotice, Section } from "../ui";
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
        <div>
          <button
            disabled={reset.isPending}
            onClick={() => {
              if (confirm(`Sign ${username} out everywhere, and end their password and tokens?`))
                reset.mutate();
            }}
          >
            Reset password
          </button>
        </div>
        <ErrorNotice error={reset.error} />
        <SignInLink access={reset.data} />
      </Section>
      <Tokens key={reset.data?.link} account={id} />
    </>
  );
}
