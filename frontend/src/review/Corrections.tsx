import { useCorrectProblem, useCorrectVerdict } from "../api/review";
import { useProject } from "../shell/context";
import { ErrorNotice, Fields, Form, Input, textOf } from "../ui";

interface Problem {
  id: number;
  reference_answer: string | null;
  is_retired: boolean;
}

export function ProblemCorrections({ problem }: { problem: Problem }) {
  const { slug } = useProject();
  const correct = useCorrectProblem(slug, problem.id);
  const retire = useCorrectProblem(slug, problem.id);
  return (
    <Form
      submit={correct.isPending ? "Regrading…" : "Correct the reference"}
      mutation={correct}
      onSubmit={(data) => correct.mutate({ reference_answer: textOf(data, "answer") })}
      aside={
        <>
          <button
            type="button"
            disabled={retire.isPending}
            onClick={() => retire.mutate({ is_retired: !problem.is_retired })}
          >
            {problem.is_retired ? "Restore the problem" : "Retire the problem"}
          </button>
          {correct.isSuccess && <span role="status">Saved, and regraded.</span>}
        </>
      }
    >
      <Fields>
        <Input
          label="Reference answer"
          name="answer"
          defaultValue={problem.reference_answer ?? ""}
          help="The problem’s solutions are graded again."
        />
      </Fields>
      <ErrorNotice error={retire.error} />
    </Form>
  );
}

export function VerdictCorrection({ solution }: { solution: { id: number; verdict: string | null } }) {
  const correct = useCorrectVerdict(useProject().slug, solution.id);
  const others = (["correct", "wrong"] as const).filter((verdict) => verdict !== solution.verdict);
  return (
    <>
      {others.map((verdict) => (
        <button key={verdict} disabled={correct.isPending} onClick={() => correct.mutate(verdict)}>
          Mark it {verdict}
        </button>
      ))}
      <ErrorNotice error={correct.error} />
    </>
  );
}
