import type { ReactNode } from "react";

/** A row of headline numbers. */
export function Figures({ children }: { children: ReactNode }) {
  return <dl className="figures">{children}</dl>;
}

export function Figure({ label, value, detail }: { label: string; value: ReactNode; detail?: ReactNode }) {
  return (
    <div>
      <dt className="muted small">{label}</dt>
      <dd>
        {value}
        {detail && <span className="muted small">{detail}</span>}
      </dd>
    </div>
  );
}
