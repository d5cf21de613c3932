import { fileLine, plural, shortName, waited } from "../format";
import type { HangWait } from "../model";
import { type Arrow, type Box, Diagram } from "../parts/diagram";
import { linkTo } from "../route";

function boxOf(wait: HangWait, id: number): Box {
  const first = wait.ids?.[0];
  const who = wait.count === 1 && first ? `goroutine ${first}` : plural(wait.count, "goroutine");
  const lines = [
    `${who} in ${shortName(wait.func)}`,
    [fileLine(wait), wait.state, wait.longest_wait_ns && waited(wait.longest_wait_ns)].filter(Boolean).join(", "),
    wait.holds && `holds ${wait.holds}${wait.held_in ? `, in ${shortName(wait.held_in.func)}` : ""}`,
    wait.for && wait.behind === undefined && `waits for ${wait.for}, whose holder does not show`,
  ];
  return {
    id,
    lines: lines.filter((line) => typeof line === "string" && line !== "") as string[],
    kind: wait.holds ? "own" : "go",
    href: linkTo("goroutines", first ? { stack: first } : { search: wait.func }),
  };
}

/** A hang: an arrow leads from those who wait to those who could end the wait. */
export function Waits({ waits }: { waits: HangWait[] }) {
  const arrows = waits.flatMap(({ behind, for: what }, from): Arrow[] =>
    behind === undefined ? [] : [{ from, to: behind, widthPx: 1.5, title: "", label: `waits for ${what ?? "it"}` }],
  );
  return <Diagram label="Who waits for whom" boxes={waits.map(boxOf)} arrows={arrows} />;
}
