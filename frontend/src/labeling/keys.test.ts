import { expect, test } from "vitest";
import { BINDINGS, commandFor } from "./keys";

test("no key has two commands", () => {
  const keys = Object.values(BINDINGS).flatMap((binding) => binding.keys);
  expect(new Set(keys).size).toBe(keys.length);
});

test.each([
  [{ key: "3", code: "Numpad3" }, "good"],
  [{ key: "&", code: "Digit1" }, "wrong"],
  [{ key: "а", code: "KeyF" }, "flag"],
  [{ key: "f", code: "KeyY" }, "flag"],
  [{ key: "z", code: "KeyZ", ctrlKey: true }, "undo"],
  [{ key: "ArrowDown", code: "ArrowDown", repeat: true }, "down"],
  [{ key: "3", code: "Digit3", repeat: true }, undefined],
  [{ key: "Enter", code: "Enter", repeat: true }, undefined],
  [{ key: "1", code: "Digit1", ctrlKey: true }, undefined],
  [{ key: "r", code: "KeyR", metaKey: true }, undefined],
  [{ key: "ArrowLeft", code: "ArrowLeft", altKey: true }, undefined],
])("%j is the command %s", (press, command) => {
  expect(commandFor(press)).toBe(command);
});
