import { inUnit, tidyName } from "../format";
import type { Flame } from "../model";
import type { Amount } from "./tree";

export const nameOf = (flame: Flame, func: number): string => flame.functions[func]?.name ?? "all";

/** A comparison gives both sides. */
export function amountText(flame: Flame, { older, value }: Amount): string {
  return flame.basis ? `${inUnit(older, flame.unit)} → ${inUnit(value, flame.unit)}` : inUnit(value, flame.unit);
}

/** Takes Go's way to ignore case too. What is no regular expression matches nothing. */
export function patternOf(text: string, ignoresCase: boolean): RegExp | undefined {
  try {
    return new RegExp(text.replace(/^\(\?i\)/, ""), ignoresCase || text.startsWith("(?i)") ? "i" : "");
  } catch {
    return undefined;
  }
}

/** Says of each function whether it matches. People type a regular expression, or paste a name such as (*T).Run. */
export function matchesOf(flame: Flame, text: string, ignoresCase: boolean): boolean[] {
  const pattern = patternOf(text, ignoresCase);
  const folded = (s: string) => (ignoresCase ? s.toLowerCase() : s);
  const matches = (name: string) => folded(name).includes(folded(text)) || pattern?.test(name);
  return flame.functions.map(({ name }) => [name, tidyName(name)].some(matches));
}
