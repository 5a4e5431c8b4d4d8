import type { ComponentProps } from "react";
import { BINDINGS, type Command, type Commands, keyLabel } from "./keys";

interface Props extends ComponentProps<"button"> {
  command: Command;
  commands: Commands;
}

/** A command for the mouse and for touch, with its key beside its name. */
export function KeyButton({ command, commands, className = "quiet", children, ...button }: Props) {
  const run = commands[command];
  const [key = ""] = BINDINGS[command].keys;
  return (
    <button
      type="button"
      className={`key-button ${className}`}
      aria-keyshortcuts={key}
      title={BINDINGS[command].help}
      disabled={!run}
      // The focus stays on the step, or the next Enter would press this button again.
      onMouseDown={(event) => event.preventDefault()}
      onClick={run || undefined}
      {...button}
    >
      {children}
      <kbd aria-hidden>{keyLabel(key)}</kbd>
    </button>
  );
}
