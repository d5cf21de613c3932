import { isExported } from "../api";
import type { About, Finding, Place } from "../model";
import { linkTo, stretchText } from "../route";

/** Reads a command line of goscope's own making, in which each flag has a value and only single quotes occur. */
function parse(command: string): { verb?: string; flags: Record<string, string | undefined> } {
  const unquote = (word: string) => word.replace(/'([^']*)'|\\(.)/g, "$1$2");
  const [, verb, ...words] = (command.match(/(?:'[^']*'|\\.|[^\s'\\])+/g) ?? []).map(unquote);
  const flags: Record<string, string | undefined> = {};
  for (let i = 0; words[i]?.startsWith("-"); i += 2) flags[words[i]?.slice(1) ?? ""] = words[i + 1];
  return { verb, flags };
}

export const linkOfTask = (name: string, kind = "task") => linkTo("tasks", { kind, name });

export const linkOfHolder = (path: string) => linkTo("flame", { type: "retained", func: path });

/** Opens a function in the first of some types of profile that the input has. */
export function linkOfPlace(place: Place, types: string[], about: About): string | undefined {
  const type = types.find((t) => about.profiles.includes(t));
  return type && linkTo("flame", { type, func: place.func });
}

const profilesOfID: Record<string, string[]> = {
  "cpu-hotspot": ["cpu"],
  "cpu-starved": ["cpu"],
  "underused-cores": ["cpu"],
  "gc-pressure": ["allocs"],
  "memory-limit": ["heap"],
  "heap-growth": ["heap"],
  "lock-contention": ["wall", "mutex"],
};

/** The types of profile that hold a finding's places, best first. */
export function profilesOf(finding: Finding): string[] {
  return [...(profilesOfID[finding.id] ?? []), "wall", "goroutine", "goroutineleak"];
}

const pagesOfSection: Record<string, string> = { gc: "gc", goroutines: "goroutines", stacks: "goroutines" };

/** The page that shows what a finding's command prints, if there is one. */
export function linkOfCommand(finding: Finding, about: About): string | undefined {
  const { verb, flags } = parse(finding.command);
  const { type, group, task, region, from, to } = flags;
  if (verb === "profile") {
    if (!type || !about.profiles.includes(type)) return undefined;
    const func = (finding.inside ?? finding.culprit)?.func;
    if (isExported) return linkTo("flame", { type, func }); // a saved page has only whole profiles
    const ns = (milliseconds: string) => Number.parseFloat(milliseconds) * 1e6;
    const range = from && to ? { range: stretchText({ from: ns(from), to: ns(to) }) } : {};
    return linkTo("flame", { type, func, group, ...range });
  }
  if (task !== undefined) return linkOfTask(task);
  if (region !== undefined) return linkOfTask(region, "region");
  if (group !== undefined) return linkTo("goroutines", { group });
  const page = pagesOfSection[flags.show?.split(",")[0] ?? ""];
  return page && linkTo(page);
}
