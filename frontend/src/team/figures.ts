import type { Schemas } from "../api/client";
import type { Member } from "../api/team";
import { STANDINGS } from "../people/roles";
import { duration, percent } from "../ui";

export const NONE = "–";

export function hours(milliseconds: number): string {
  return (milliseconds / 3_600_000).toFixed(1);
}

export function pace(milliseconds: number | null): string {
  return milliseconds === null ? NONE : duration(milliseconds / 1000);
}

export function shareOf(part: number, whole: number): string {
  return whole === 0 ? NONE : percent(part / whole);
}

export function interval({ low, high }: Schemas["Share"]): string {
  return `${Math.round(low * 100)} to ${percent(high)}`;
}

export function stateOf({ role, state }: Member): string {
  return role === null ? "Has left" : STANDINGS[state];
}
