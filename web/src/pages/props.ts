import type { About, Report } from "../model";
import type { Stretch } from "../route";

export interface PageProps {
  params: URLSearchParams;
  /** Of the selected range, if there is one and the page follows it. */
  report: Report;
  whole: Report;
  about: About;
  range: Stretch | undefined;
}
