import type { FunctionComponent } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { isExported, useAnswer } from "./api";
import { FlamePage } from "./flame/page";
import { duration, instant } from "./format";
import { GoroutinesPage } from "./goroutines/page";
import type { Report } from "./model";
import { CallsPage } from "./pages/calls";
import { GCPage } from "./pages/gc";
import { OverviewPage } from "./pages/overview";
import type { PageProps } from "./pages/props";
import { SearchForm, SearchPage } from "./pages/search";
import { TestsPage } from "./pages/tests";
import { Pending } from "./parts/notices";
import { RequestPage } from "./request/page";
import { change, linkTo, linkWith, parseStretch, useRoute } from "./route";
import { TasksPage } from "./tasks/page";
import { TaskPage } from "./tasks/waterfall";
import { TimelinePage } from "./timeline/page";

interface Page {
  name: string;
  title: string;
  Body: FunctionComponent<PageProps>;
  followsRange: boolean;
  /** Keeps the page out of the menu for inputs that have nothing for it. */
  isListed?: (report: Report) => boolean;
}

const never = () => false;
const isServed = () => !isExported;
const hasTests = (report: Report) => !!report.tasks?.some((task) => task.kind === "test" && !task.benchmark);

const overview: Page = { name: "overview", title: "Overview", Body: OverviewPage, followsRange: true };
const pages: Page[] = [
  overview,
  { name: "timeline", title: "Timeline", Body: TimelinePage, followsRange: false, isListed: isServed },
  { name: "goroutines", title: "Goroutines", Body: GoroutinesPage, followsRange: true },
  { name: "flame", title: "Flame graphs", Body: FlamePage, followsRange: false },
  { name: "calls", title: "Calls", Body: CallsPage, followsRange: false, isListed: (report) => !!report.calls },
  { name: "tests", title: "Tests", Body: TestsPage, followsRange: false, isListed: hasTests },
  { name: "tasks", title: "Tasks and regions", Body: TasksPage, followsRange: true },
  { name: "task", title: "Task", Body: TaskPage, followsRange: false, isListed: never },
  { name: "request", title: "Request", Body: RequestPage, followsRange: false, isListed: isServed },
  { name: "gc", title: "GC and metrics", Body: GCPage, followsRange: true },
  { name: "search", title: "Search", Body: SearchPage, followsRange: false, isListed: never },
];

/** By address, so that Back returns to where a page was left. */
const scrolledTo = new Map<string, number>();

export function App() {
  const route = useRoute();
  const { name, title, Body, followsRange } = pages.find((p) => p.name === route.page) ?? overview;
  const [rec, range] = [route.params.get("rec"), parseStretch(route.params.get("range"))];
  const about = useAnswer("about", {});
  // Among several, a link always names its recording: which is the first may change.
  const unnamed = rec === null && about.value && about.value.recordings.length > 1 && about.value.recordings[0];
  useEffect(() => {
    if (unnamed) change({ rec: unnamed }, "replace");
  }, [unnamed]);
  const whole = useAnswer("report", about.value && !unnamed ? {} : undefined);
  const ranged = useAnswer("report", whole.value && range && followsRange ? { ...range } : undefined);
  const shown = range && followsRange ? ranged : whole;
  const subject = whole.value?.recording.service ?? whole.value?.recording.path;
  const listed = pages.filter((page) => !page.isListed || (whole.value && page.isListed(whole.value)));
  useEffect(() => {
    document.title = [subject, title, "goscope"].filter(Boolean).join(" · ");
  }, [subject, title]);
  // The link that had the focus is gone with its page, and the keys should go on from the new one.
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    if (name && document.activeElement === document.body) main.current?.focus();
    main.current?.scrollTo(0, scrolledTo.get(location.hash) ?? 0);
  }, [name]);
  return (
    <>
      <header>
        <a class="brand" href={about.error ? "#/overview" : linkTo("overview", { range: undefined })}>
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
        {!isExported && <SearchForm text={name === "search" ? (route.params.get("text") ?? "") : ""} />}
        {about.value && about.value.recordings.length > 1 ? (
          <select
            aria-label="Recording"
            value={rec ?? ""}
            onChange={(e) => {
              const page = listed.some((p) => p.name === name) ? name : overview.name;
              location.assign(linkTo(page, { rec: e.currentTarget.value, range: undefined }));
            }}
          >
            {about.value.recordings.map((recording) => (
              <option key={recording}>{recording}</option>
            ))}
          </select>
        ) : (
          <span class="subject">{subject}</span>
        )}
      </header>
      {about.value?.damaged.map((warning) => (
        <p key={warning} class="damaged" role="alert">
          {warning}
        </p>
      ))}
      <main
        class={`page-${name}`}
        ref={main}
        tabIndex={-1}
        onScroll={(e) => scrolledTo.set(location.hash, e.currentTarget.scrollTop)}
      >
        {shown.value && whole.value && about.value ? (
          <Body
            key={rec}
            params={route.params}
            report={shown.value}
            whole={whole.value}
            about={about.value}
            range={range}
          />
        ) : (
          <Pending
            error={about.error ?? whole.error ?? shown.error}
            doing={range ? "Analysing the range" : "Analysing"}
          />
        )}
        {about.error && rec !== null && (
          <p class="empty">
            <a href="#/overview">Open the first recording</a>
          </p>
        )}
      </main>
    </>
  );
}
