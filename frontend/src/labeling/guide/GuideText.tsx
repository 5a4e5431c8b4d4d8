import "./guide.css";

import { MathText } from "../../math";

/** A guide is written like a step, except that `## ` starts a section and lines after `> ` are an example. */
export function GuideText({ text }: { text: string }) {
  const blocks = text.split(/^(#{1,3} .*|>.*(?:\n>.*)*)$/m).map((block) => block.trim());
  return (
    <div className="guide reading">
      {blocks.map((block, index) => {
        if (/^#{1,3} /.test(block)) return <h3 key={index}>{block.replace(/^#+ /, "")}</h3>;
        if (!block.startsWith(">")) return block && <MathText key={index} text={block} />;
        return (
          <blockquote key={index}>
            <MathText text={block.replace(/^> ?/gm, "")} />
          </blockquote>
        );
      })}
    </div>
  );
}
