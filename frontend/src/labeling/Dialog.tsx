import "./dialog.css";

import { type ReactNode, useEffect, useId, useRef } from "react";
import { type Command, commandFor } from "./keys";

interface Props {
  title: string;
  /** The command whose key closes the dialog again, as Escape does. */
  toggledBy?: Command;
  narrow?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, toggledBy, narrow, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, [data-scrolls]")?.focus();
  }, []);
  return (
    <dialog
      ref={dialog}
      className={narrow ? "labeling-dialog narrow" : "labeling-dialog"}
      aria-labelledby={heading}
      onClose={onClose}
      onKeyDown={(event) => {
        if (!toggledBy || commandFor(event) !== toggledBy) return;
        event.stopPropagation();
        event.currentTarget.close();
      }}
    >
      <header className="row heading">
        <h2 id={heading}>{title}</h2>
        <button type="button" className="key-button quiet" onClick={() => dialog.current?.close()}>
          Close<kbd aria-hidden>Esc</kbd>
        </button>
      </header>
      <div role="group" aria-labelledby={heading} {...(!narrow && { tabIndex: 0, "data-scrolls": true })}>
        {children}
      </div>
    </dialog>
  );
}
