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

// A splitter that searched afresh from every opener would time out on these.
test.each(["\\(", "\\[", "$5 ", "\\boxed{", "\\begin{align}", "[asy]", "**a ", "$\\text{", "# Answer\n\n"])(
  "a text of 20,000 unclosed %j is split",
  (opener) => {
    expect(toLines(opener.repeat(20_000)).length).toBeGreaterThan(0);
  },
);
