import type { FunctionComponent } from "preact";
import { useEffect } from "preact/hooks";
import { isExported, useAnswer } from "./api";
import { FlamePage } from "./flame/page";
import { duration, instant } from "./format";
import type { Report } from "./model";
import { CallsPage } from "./pages/calls";
import { GCPage } from "./pages/gc";
import { GoroutinesPage } from "./pages/goroutines";
import { OverviewPage } from "./pages/overview";
import type { PageProps } from "./pages/props";
import { TasksPage } from "./pages/tasks";
import { Pending } from "./parts/notices";
import { RequestPage } from "./request/page";
import { linkTo, linkWith, parseStretch, useRoute } from "./route";
import { TimelinePage } from "./timeline/page";

interface Page {
  name: string;
  title: string;
  Body: FunctionComponent<PageProps>;
  followsRange: boolean;
  /** Keeps the page out of the menu for inputs that have nothing for it. */
  isListed?: (report: Report) => boolean;
}

const overview: Page = { name: "overview", title: "Overview", Body: OverviewPage, followsRange: true };
const pages: Page[] = [
  overview,
  ...(isExported ? [] : [{ name: "timeline", title: "Timeline", Body: TimelinePage, followsRange: false }]),
  { name: "goroutines", title: "Goroutines", Body: GoroutinesPage, followsRange: true },
  { name: "flame", title: "Flame graphs", Body: FlamePage, followsRange: false },
  { name: "calls", title: "Calls", Body: CallsPage, followsRange: false, isListed: (report) => !!report.calls },
  { name: "tasks", title: "Tasks and regions", Body: TasksPage, followsRange: true },
  ...(isExported ? [] : [{ name: "request", title: "Request", Body: RequestPage, followsRange: false }]),
  { name: "gc", title: "GC and metrics", Body: GCPage, followsRange: true },
];

export function App() {
  const route = useRoute();
  const { name, title, Body, followsRange } = pages.find((p) => p.name === route.page) ?? overview;
  const range = parseStretch(route.params.get("range"));
  const about = useAnswer("about", {});
  const whole = useAnswer("report", {});
  const ranged = useAnswer("report", range && followsRange ? { ...range } : undefined);
  const shown = range && followsRange ? ranged : whole;
  const subject = whole.value?.recording?.service ?? whole.value?.recording?.path;
  const listed = pages.filter((page) => !page.isListed || (whole.value && page.isListed(whole.value)));
  useEffect(() => {
    document.title = [subject, title, "goscope"].filter(Boolean).join(" · ");
  }, [subject, title]);
  return (
    <>
      <header>
        <a class="brand" href="#/overview">
          goscope
        </a>
        <nav>
          {listed.map((page) => (
            <a key={page.name} href={linkTo(page.name)} aria-current={page.name === name ? "page" : undefined}>
              {page.title}
            </a>
          ))}
        </nav>
        {range && (
          <a class="chip" href={linkWith({ range: undefined })} title="Show the whole recording again">
            {duration(range.to - range.from)} from {instant(range.from, (range.to - range.from) / 100)} ✕
          </a>
        )}
        {about.value && about.value.recordings.length > 1 ? (
          <select
            aria-label="Recording"
            value={route.params.get("rec") ?? "0"}
            onChange={(e) =>
              location.assign(linkTo(name, { rec: Number(e.currentTarget.value) || undefined, range: undefined }))
            }
          >
            {about.value.recordings.map((recording, i) => (
              <option key={recording} value={i}>
                {recording}
              </option>
            ))}
          </select>
        ) : (
          <span class="subject">{subject}</span>
        )}
      </header>
      <main class={`page-${name}`}>
        {shown.value && whole.value && about.value ? (
          <Body
            key={route.params.get("rec")}
            params={route.params}
            report={shown.value}
            whole={whole.value}
            about={about.value}
            range={range}
          />
        ) : (
          <Pending
            error={whole.error ?? shown.error ?? about.error}
            doing={range ? "Analysing the range" : "Analysing"}
          />
        )}
      </main>
    </>
  );
}
