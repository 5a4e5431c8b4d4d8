import { expect, test } from "vitest";
import { calendarOf, seriesOf } from "./generations";

test("the calendar has the days without labels, and at least a week", () => {
  const on = (...days: string[]) => calendarOf(days.map((day) => ({ day, generation: 1, labels: 1 })));
  expect(on()).toEqual([]);
  expect(on("2024-03-02").at(0)).toBe("2024-02-25");
  expect(on("2024-03-20", "2024-04-02")).toHaveLength(14);
});

test("the oldest generations share a series once colours run out", () => {
  const series = seriesOf([null, -1, 1, 2, 3, 4]);
  expect(series).toHaveLength(5);
  expect(series[0]).toEqual({ name: "Earlier", members: [null, -1] });
});
