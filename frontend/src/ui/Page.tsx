import type { ReactNode } from "react";

interface Props {
  title: string;
  intro?: ReactNode;
  /** Buttons or links beside the title. */
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, intro, actions, narrow, children }: Props & { narrow?: boolean }) {
  return (
    <div className={narrow ? "page stack narrow" : "page stack"}>
      <title>{`${title} · Stepmark`}</title>
      <Heading intro={intro} actions={actions}>
        <h1>{title}</h1>
      </Heading>
      {children}
    </div>
  );
}

export function Section({ title, intro, actions, children }: Props) {
  return (
    <section className="stack" aria-label={title}>
      <Heading intro={intro} actions={actions}>
        <h2>{title}</h2>
      </Heading>
      {children}
    </section>
  );
}

function Heading({ intro, actions, children }: Omit<Props, "title">) {
  return (
    <div>
      <div className="heading row">
        {children}
        {actions && <div className="row">{actions}</div>}
      </div>
      {intro && <p className="intro">{intro}</p>}
    </div>
  );
}
