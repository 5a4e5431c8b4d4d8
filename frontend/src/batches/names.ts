import type { BatchRequest, Pick } from "../api/batches";

export const STRATEGIES: Record<NonNullable<BatchRequest["strategy"]>, { title: string; help: string }> = {
  convincing_wrong: {
    title: "Convincing wrong answers",
    help: "The paper's rule: what fools the model most.",
  },
  uncertainty: {
    title: "Uncertain steps (recommended)",
    help: "The steps that the model is least sure of. In simulation it needed fewer labels than the paper's rule.",
  },
  mix: { title: "A mix of the two", help: "Convincing wrong answers and uncertain steps." },
  uniform: { title: "At random", help: "The baseline. In simulation no strategy clearly beat it." },
  evaluation: { title: "Evaluation", help: "At random from the test split. Never trained on." },
};

export const REASONS: Record<Pick["reason"], string> = {
  control: "Control",
  convincing_wrong: "Convincing and wrong",
  convincing: "Convincing",
  uncertain: "Uncertain",
  random_wrong: "Random, wrong answer",
  random: "Random",
};

/** Scores are products of probabilities, so they can be far below 0.01. */
export function score(value: number): string {
  return String(Number(value.toPrecision(2)));
}
