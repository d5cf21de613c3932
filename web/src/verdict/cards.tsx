import type { ComponentChildren } from "preact";
import { isExported } from "../api";
import { partsOfStates } from "../classes";
import { duration, percent } from "../format";
import type { About, Answer, Finding, Place, Report } from "../model";
import { PlaceName, Shares, State } from "../parts/bars";
import { Table } from "../parts/table";
import { linkOfFinding } from "../timeline/finding-link";
import { linkOfCommand, linkOfHolder, linkOfPlace, linkOfTask, profilesOf } from "./links";
import { Waits } from "./waits";

export function Findings({ report, about }: { report: Report; about: About }) {
  const findings = report.findings ?? [];
  return (
    <section class="wide findings" aria-label="Findings">
      {findings.map((finding, rank) => (
        <FindingCard key={`${rank} ${finding.id}`} finding={finding} report={report} about={about} />
      ))}
      {findings.length === 0 && (
        <p class="faint">
          {report.trace
            ? "No findings: goscope knows of no fix that would save much."
            : "No findings, though most problems only show in an execution trace, which 'goscope run' records."}
        </p>
      )}
    </section>
  );
}

const timeOfSubject: Record<string, string> = {
  elapsed: "the elapsed time",
  tests: "the length of the run",
  benchmark: "the time with the timer on",
};

export function AnswerCard({ answer, about }: { answer: Answer; about: About }) {
  const states: Record<string, number> = {};
  for (const part of answer.parts) states[part.state] = (states[part.state] ?? 0) + part.time_ns;
  const placeOf = (place: Place | undefined, state: string) => {
    // The time behind a lock is the waiters', and only the mutex profile has it under the holder.
    const types = { running: ["cpu", "wall"], lock: ["mutex", "wall"] }[state] ?? ["wall", "cpu"];
    return place && <PlaceName place={place} href={linkOfPlace(place, types, about)} />;
  };
  return (
    <section class="card wide answer" aria-label="Answer">
      <h2>
        Answer <small>{timeOfSubject[answer.subject] ?? `the time of all ${answer.subject} together`}</small>
      </h2>
      <p class="summary">{answer.summary}</p>
      {answer.tail && <p>{answer.tail}</p>}
      <Shares parts={partsOfStates(states)} />
      <Table
        name="answer"
        most={3}
        rows={answer.parts}
        columns={[
          { title: "state", cell: (part) => <State state={part.state} /> },
          {
            title: "where",
            kind: "name",
            cell: ({ culprit, inside, state }) => (
              <>
                {placeOf(culprit, state) ?? <span class="faint">no single place</span>}
                {inside && <span class="faint"> inside </span>}
                {placeOf(inside, state)}
              </>
            ),
          },
          { title: "time", value: (part) => part.time_ns, format: duration },
          { title: "share", value: (part) => part.time_ns, format: (ns) => percent(ns, answer.time_ns) },
        ]}
      />
    </section>
  );
}

function costText({ id, cost_kind: kind, cost_ns: ns }: Finding): string {
  if (!ns || id === "deadlock") return "";
  // Nobody knows how much of the computing is needed.
  const isBound = id === "cpu-hotspot";
  if (kind === "latency") return `adds ${isBound ? "at most " : ""}${duration(ns)} of latency`;
  return `costs ${isBound ? "at most" : "about"} ${duration(ns)}`;
}

function Fact({ label, children }: { label: string; children: ComponentChildren }) {
  return children ? (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  ) : null;
}

function FindingCard({ finding: f, report, about }: { finding: Finding; report: Report; about: About }) {
  const link = !isExported && report.trace && linkOfFinding(f, report);
  const evidence = linkOfCommand(f, about);
  const command = <code>{f.command}</code>;
  const placeOf = (at?: Place) => at && <PlaceName place={at} href={linkOfPlace(at, profilesOf(f), about)} />;
  return (
    <article class={`card finding ${f.severity}`}>
      <h2>
        {f.id} <span class="badge">{f.severity}</span>
        <small>{costText(f)}</small>
        {link && (
          <a class="button" href={link}>
            Show in the timeline
          </a>
        )}
      </h2>
      <p>{f.summary}</p>
      {f.waits && <Waits waits={f.waits} />}
      <dl>
        <Fact label="Holder">{f.holder && <a href={linkOfHolder(f.holder)}>{f.holder}</a>}</Fact>
        <Fact label="Culprit">{placeOf(f.culprit)}</Fact>
        <Fact label="Inside">{placeOf(f.inside)}</Fact>
        <Fact label="Via">{placeOf(f.via)}</Fact>
        <Fact label="Task">{f.task && <a href={linkOfTask(f.task)}>{f.task}</a>}</Fact>
        <Fact label="Fix">{f.advice}</Fact>
        <Fact label="Explains">{[...new Set(f.symptoms?.map((symptom) => symptom.id))].join(", ")}</Fact>
        <Fact label="See">{evidence ? <a href={evidence}>{command}</a> : command}</Fact>
      </dl>
    </article>
  );
}
