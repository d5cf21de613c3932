import { useRef } from "preact/hooks";
import { isExported, useAnswer } from "../api";
import type { PageProps } from "../pages/props";
import { Checkbox, TextBox } from "../parts/inputs";
import { Absent, Empty, Pending } from "../parts/notices";
import { type Changes, change, linkTo, linkWith } from "../route";
import { patternOf } from "./names";
import { Profile } from "./profile";

const meanings: Record<string, string> = {
  cpu: "on the CPU",
  wall: "on and off the CPU, summed over goroutines",
  critical: "on the critical path",
  calls: "in traced calls, on and off the CPU",
  allocs: "allocated",
  heap: "in use",
  retained: "in use, by the variables and fields that hold it",
  sync: "waiting on channels and locks",
  net: "waiting for the network",
  syscall: "in system calls",
  sched: "waiting for a processor, by who caused it",
  block: "waiting on channels and locks, sampled",
  mutex: "of waiting, by who held the lock",
  goroutine: "goroutines at the end",
  goroutineleak: "goroutines that can never wake",
};
const meaningOf = (type: string) =>
  meanings[type] ?? (type.startsWith("perf:") ? `of ${type.slice(5)}, sampled by perf` : "");
const filters = ["group", "task", "region"];

const unzoomed = { zoom: undefined };

export function FlamePage({ params, about, range }: PageProps) {
  const type = params.get("type") ?? about.profiles[0];
  const inTrace = type !== undefined && about.trace_types.includes(type);
  const filter = Object.fromEntries([...params].filter(([name]) => filters.includes(name)));
  const selection = { ...(inTrace && range), ...filter };
  // Only a whole pprof file has a choice of measures.
  const measure = (Object.keys(selection).length === 0 && params.get("measure")) || undefined;
  const request: Changes = { type, measure, ...selection };
  const { value: flame, error } = useAnswer("flame", type ? request : undefined);
  // The choice stays while the next measure loads, so that it keeps the focus.
  const offered = useRef<{ type?: string; measures?: string[] }>({});
  if (flame || offered.current.type !== type) offered.current = { type, measures: flame?.measures };
  const { measures = [] } = offered.current;
  if (!type) {
    return (
      <Absent what="a profile" about={about}>
        <code>goscope run</code> and <code>goscope attach</code> record all of them.
      </Absent>
    );
  }
  const kept = Object.fromEntries([...params].filter(([name]) => ["focus", "ignore", "search"].includes(name)));
  return (
    <div class="cards">
      <div class="toolbar wide">
        <nav class="segments" aria-label="Type of profile">
          {about.profiles.map((t) => (
            <a
              key={t}
              href={linkTo("flame", { type: t, ...kept, ...(about.trace_types.includes(t) && filter) })}
              title={meaningOf(t)}
              aria-current={t === type ? "true" : undefined}
            >
              {t}
            </a>
          ))}
        </nav>
        {!isExported && measures.length > 1 && (
          <select
            aria-label="Measure"
            value={measure ?? flame?.measure}
            onChange={(e) => change({ measure: e.currentTarget.value })}
          >
            {measures.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        {Object.entries(filter).map(([name, value]) => (
          <a key={name} class="chip" href={linkWith({ [name]: undefined, ...unzoomed })}>
            {name} {value} ✕
          </a>
        ))}
      </div>
      <div class="toolbar wide">
        <TextBox name="search" label="Search functions" />
        <TextBox name="focus" label="Focus: only stacks with" />
        <TextBox name="ignore" label="Ignore: no stacks with" />
        <Checkbox name="invert" resets={unzoomed}>
          invert
        </Checkbox>
        <Checkbox name="graph" resets={unzoomed}>
          call graph
        </Checkbox>
      </div>
      {range && !inTrace && (
        <p class="note wide">This profile cannot be cut to the range, so it covers the whole recording.</p>
      )}
      {range && inTrace && about.older && <p class="note wide">A range is of the new recording alone.</p>}
      {Object.values(kept)
        .filter((text) => !patternOf(text, false))
        .map((text) => (
          <p key={text} class="faint wide">
            {text} is no regular expression, so it is matched as plain text.
          </p>
        ))}
      {!flame ? (
        <div class="wide">
          <Pending error={error} doing="Making the profile" />
        </div>
      ) : flame.stacks.length === 0 ? (
        <div class="wide">
          <Empty why={`Nothing was recorded in the ${type} profile`}>
            The program did none of that here, or that profiler was off.
          </Empty>
        </div>
      ) : (
        <Profile
          flame={flame}
          params={params}
          request={request}
          older={about.older}
          meaning={measure ?? meaningOf(type)}
        />
      )}
    </div>
  );
}
