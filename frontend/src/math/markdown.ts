// The little Markdown that models write. A general parser would eat the stars of `a*b*c`, take `<b` for a tag
// and renumber lists, so a mark counts here only where arithmetic could not have put it.
import { type Piece, split } from "./split";

export type Span = Piece & { strong?: boolean; emphasis?: boolean };

export interface Line {
  kind: "plain" | "heading" | "item" | "blank";
  spans: Span[];
}

const HEADING = /^#{1,6} +(?=[A-Z]|\*\*[A-Z]|\d+\. )/;
// Models often write a whole paragraph as "## Step 3: ...". Only its lead is then set in bold.
const LONGEST_HEADING = 80;
const LEAD = /^#+ +Step \d+[:.]/;
const ITEM = /^\s*(?:[-*•]|\d{1,2}[.)]) /;
// Stands for a formula while the marks around it are matched.
const HOLE = "\ufffc";
const MARKED = new RegExp(
  String.raw`(?<![\w)*\]])\*\*(?<strong>[^\s*](?:[^*]{0,300}[^\s*])?)\*\*(?![\w(*])` +
    String.raw`|(?<![\d)] |[^\s(])\*(?<emphasis>[A-Za-z][A-Za-z ,'-]{1,100}[a-z])\*(?![^\s.,:;!?)]| [\d(])` +
    String.raw`|\\textbf\{(?<bold>[^{}]{1,300})\}|\\(?:emph|textit)\{(?<italic>[^{}]{1,300})\}`,
  "dg",
);

function cutIntoLines(pieces: Piece[]): Piece[][] {
  let line: Piece[] = [];
  const lines = [line];
  for (const piece of pieces) {
    if (piece.kind !== "text") {
      line.push(piece);
      continue;
    }
    piece.source.split(/\r\n?|\n/).forEach((source, index) => {
      if (index > 0) lines.push((line = []));
      if (source) line.push({ kind: "text", source });
    });
  }
  return lines;
}

function toLine(pieces: Piece[]): Line {
  const whole = pieces.map((piece) => (piece.kind === "text" ? piece.source : HOLE)).join("");
  if (!whole.trim()) return { kind: "blank", spans: [] };
  const holes = new Map<number, Piece>();
  let place = 0;
  for (const piece of pieces) {
    if (piece.kind !== "text") holes.set(place, piece);
    place += piece.kind === "text" ? piece.source.length : 1;
  }

  const spans: Span[] = [];
  const add = (start: number, end: number, style: Pick<Span, "strong" | "emphasis"> = {}) => {
    for (const { 0: source, index } of whole.slice(start, end).matchAll(/\ufffc|[^\ufffc]+/g)) {
      const text: Piece = { kind: "text", source: source.replace(/\\([$%])/g, "$1") };
      spans.push({ ...(holes.get(start + index) ?? text), ...style });
    }
  };
  const heading = HEADING.exec(whole);
  const isParagraph = whole.length > LONGEST_HEADING;
  let done = heading?.[0].length ?? 0;
  const lead = heading && isParagraph ? LEAD.exec(whole)?.[0] : undefined;
  if (lead) {
    add(done, lead.length, { strong: true });
    done = lead.length;
  }
  for (const match of whole.matchAll(MARKED)) {
    const { strong, bold, emphasis, italic } = match.indices?.groups ?? {};
    const [start, end] = strong ?? bold ?? emphasis ?? italic ?? [0, 0];
    add(done, match.index);
    add(start, end, strong || bold ? { strong: true } : { emphasis: true });
    done = match.index + match[0].length;
  }
  add(done, whole.length);
  return { kind: heading && !isParagraph ? "heading" : ITEM.test(whole) ? "item" : "plain", spans };
}

/** A text as the lines to show. List markers stay as typed, since "- 3" may be a minus. */
export function toLines(text: string): Line[] {
  return cutIntoLines(split(text)).map(toLine);
}
