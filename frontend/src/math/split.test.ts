import fc from "fast-check";
import { expect, test } from "vitest";
import { toLines } from "./markdown";
import { split } from "./split";
import { typeset } from "./typeset";

const MARKS = [
  "$",
  "$$",
  "\\(",
  "\\)",
  "\\[",
  "\\]",
  "\\",
  "{",
  "}",
  "`",
  "```",
  "*",
  "**",
  "#",
  "%",
  "\ufffc",
];
const BLOCKS = ["\\begin{align*}", "\\end{align*}", "[asy]", "[/asy]", "\\boxed{", "\\text{", "# Answer\n\n"];
const WORDS = [" ", "\n", "1", "23", "x", "So", " and ", "<", ">", "=", "^", "\\frac"];
const texts = fc.string({ unit: fc.constantFrom(...MARKS, ...BLOCKS, ...WORDS), size: "medium" });
const holds = (claim) => fc.assert(fc.property(texts, claim), { seed: 5, numRuns: 1000 });

test("the pieces of any text join up to that text", () => {
  holds((text) => split(text).reduce((whole, piece) => whole + piece.source, "") === text);
});

test("Markdown takes no character but its own marks", () => {
  const unmarked = (text) => text.replace(/[\s*#\\]/g, "");
  holds((text) => {
    const spans = toLines(text).flatMap((line) => line.spans);
    return unmarked(spans.map((span) => span.source).join("")) === unmarked(text);
  });
});

test("no formula becomes a tag that KaTeX does not write for math", () => {
  const typed = fc.constantFrom("<img src=x>", "<a>", '"', "\\text{", "}", "<script>", "\\verb|", "|", "x");
  const isInert = (tex) => !/<(?:img|a|script)\b/.test(typeset(tex, false) ?? "");
  fc.assert(fc.property(fc.string({ unit: typed }), isInert), { seed: 5, numRuns: 300 });
});

test("a formula keeps the dollar signs in its text, and is found after a stray one", () => {
  const formulas = (text) => split(text).flatMap((piece) => (piece.kind === "math" ? [piece.tex] : []));
  expect(formulas("$1 \\text{ if $x$} $ and $y$")).toEqual(["1 \\text{ if $x$} ", "y"]);
  expect(formulas("It costs $5 \\text{if $x$}")).toEqual(["x"]);
});
