import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { useAnswer } from "../api";
import { count, duration, tidyName } from "../format";
import type { Found, Line, Report } from "../model";
import { PlaceName } from "../parts/bars";
import { Card, Empty, Pending } from "../parts/notices";
import { Table } from "../parts/table";
import { linkTo, taskLink, timelineLink } from "../route";
import { linkOfTask } from "../verdict/links";
import type { PageProps } from "./props";

/** The box in the header, to which the key / leads. */
export function SearchForm({ text }: { text: string }) {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (box.current) box.current.value = text;
  }, [text]);
  useEffect(() => {
    const press = (e: KeyboardEvent) => {
      if (e.key !== "/" || (e.target as HTMLInputElement).type === "search") return;
      e.preventDefault();
      box.current?.select();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  const submit = (e: Event) => {
    e.preventDefault();
    const typed = box.current?.value.trim();
    if (typed) location.assign(linkTo("search", { text: typed }));
  };
  return (
    <form onSubmit={submit}>
      <input type="search" ref={box} aria-label="Search everything" placeholder="Search  /" spellcheck={false} />
    </form>
  );
}

interface Result {
  name: string;
  href: string;
  note?: ComponentChildren;
}

export function SearchPage({ whole, params }: PageProps) {
  const text = params.get("text") ?? "";
  const { value: found, error } = useAnswer("search", text ? { text } : undefined);
  const metrics = useAnswer("metrics", {}).value;
  if (text && !(found && metrics)) return <Pending error={error} doing="Searching" />;
  const sections = Object.entries(found && metrics ? resultsOf(text, found, whole, metrics) : {}).filter(
    ([, results]) => results.length > 0,
  );
  if (sections.length === 0) {
    return (
      <Empty why={text ? `Nothing here is named ${text}` : "Search"}>
        Search for a function, a task, a log or a metric, or give the id of a goroutine, a task or a trace.
      </Empty>
    );
  }
  return (
    <div class="cards">
      {sections.map(([title, results]) => (
        <Card
          wide
          key={title}
          title={title}
          note={`${title === "Logs" && found?.more_logs ? "the first " : ""}${count(results.length)}`}
        >
          <Table
            name={title.toLowerCase()}
            most={8}
            rows={results}
            columns={[
              { title: "name", kind: "name", cell: (result) => <a href={result.href}>{result.name}</a> },
              { title: "", cell: (result) => result.note },
            ]}
          />
        </Card>
      ))}
    </div>
  );
}

function resultsOf(text: string, found: Found, report: Report, metrics: Line[]): Record<string, Result[]> {
  const has = (name: string) => [name, tidyName(name)].some((n) => n.toLowerCase().includes(text.toLowerCase()));
  const named = <T extends { name: string }>(list: T[] | undefined) => (list ?? []).filter(({ name }) => has(name));
  return {
    Requests: found.trace ? [{ name: `trace ${found.trace}`, href: linkTo("request", { trace: found.trace }) }] : [],
    Goroutines: [
      ...goroutinesOf(found),
      ...named(report.groups).map(({ name, count: n }) => ({
        name,
        href: linkTo("goroutines", { group: name }),
        note: `a group of ${count(n)}`,
      })),
    ],
    Tasks: [
      ...tasksByID(text, report),
      ...named(report.tasks).map(({ name, kind }) => ({ name, href: linkOfTask(name), note: kind ?? "task" })),
      ...named(report.regions).map(({ name }) => ({ name, href: linkOfTask(name, "region"), note: "region" })),
    ],
    Functions: found.functions.map(({ func, types }) => ({
      name: func,
      href: linkTo("flame", { type: types[0], func }),
      note: types.map((type) => (
        <a key={type} class="chip" href={linkTo("flame", { type, func })}>
          {type}
        </a>
      )),
    })),
    Logs: found.logs.map(({ time_ns: ns, goroutine, category, message }) => ({
      name: `${category} ${message}`,
      href: timelineLink({ from: ns, to: ns }, { span: `g${goroutine}@${ns}` }),
      note: `goroutine ${goroutine}, at ${duration(ns)}`,
    })),
    Metrics: [...new Set(metrics.map((line) => line.metric))]
      .filter(has)
      .map((name) => ({ name, href: linkTo("gc", { search: name }) })),
  };
}

function goroutinesOf({ traced, dumped }: Found): Result[] {
  return [
    traced && {
      name: `goroutine ${traced.id}`,
      href: timelineLink({ from: traced.start_ns, to: traced.end_ns }, { pin: traced.id }),
      note: traced.group,
    },
    dumped && {
      name: `the stack of goroutine ${dumped.id}`,
      href: linkTo("goroutines", { stack: dumped.first }),
      note: <PlaceName place={dumped} />,
    },
  ].filter((result) => result !== undefined);
}

/** The lowest id of the tasks that stand for tests and requests. No goroutine has such a one. */
const firstOfGoscope = 5e11;

/** The report knows only the slowest by their ids. Another that the program began must be asked for as "task 17". */
function tasksByID(text: string, report: Report): Result[] {
  const [, word, digits] = /^(task )?(\d{1,15})$/i.exec(text) ?? [];
  const id = Number(digits);
  const name = report.tasks?.find((task) => task.slowest.some((slow) => slow.task === id))?.name;
  return name !== undefined || word || id >= firstOfGoscope
    ? [{ name: `task ${id}`, href: taskLink(id), note: name }]
    : [];
}
