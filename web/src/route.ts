// The URL's fragment holds the whole view, so a link reproduces it and Back works.
import { useEffect, useState } from "preact/hooks";

export type Changes = Record<string, string | number | undefined>;
export interface Stretch {
  from: number;
  to: number;
}
interface Route {
  page: string;
  params: URLSearchParams;
}

/** These hold for every page. */
const sharedParams = ["rec", "range"];

export function currentRoute(): Route {
  const [page, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { page: page || "overview", params: new URLSearchParams(query) };
}

function hrefOf(page: string, params: URLSearchParams, changes: Changes): string {
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) params.delete(name);
    else params.set(name, String(value));
  }
  return `#/${page}${params.size > 0 ? "?" : ""}${params}`;
}

/** A link to a page as it first opens, but for the changes. */
export function linkTo(page: string, changes: Changes = {}): string {
  return hrefOf(
    page,
    new URLSearchParams([...currentRoute().params].filter(([name]) => sharedParams.includes(name))),
    changes,
  );
}

/** A link to the present view with some changes. */
export function linkWith(changes: Changes): string {
  const { page, params } = currentRoute();
  return hrefOf(page, params, changes);
}

export function change(changes: Changes, how: "push" | "replace" = "push"): void {
  const href = linkWith(changes);
  if (href === location.hash) return;
  if (how === "push") location.hash = href;
  else location.replace(href);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update(); // it may have changed since the first render
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

export function parseStretch(text: string | null): Stretch | undefined {
  const match = /^(\d{1,15})-(\d{1,15})$/.exec(text ?? "");
  return match && Number(match[1]) < Number(match[2]) ? { from: Number(match[1]), to: Number(match[2]) } : undefined;
}

export function stretchText({ from, to }: Stretch): string {
  const start = Math.max(0, Math.round(from));
  return `${start}-${Math.max(start + 1, Math.round(to))}`;
}

/** A link to the timeline around a stretch, which it marks. */
export function timelineLink(stretch: Stretch, changes: Changes = {}): string {
  const margin = Math.max(500, (stretch.to - stretch.from) / 4);
  return linkTo("timeline", {
    view: stretchText({ from: stretch.from - margin, to: stretch.to + margin }),
    mark: stretchText(stretch),
    ...changes,
  });
}

/** A link to the waterfall of one task. */
export const taskLink = (id: number | undefined): string => linkTo("task", { id });

/** A link to the timeline around a stretch, on which the server finds the span that is most alike. */
export function likenessLink(stretch: Stretch, likeness: Changes, changes: Changes = {}): string {
  const like = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...likeness, ...stretch, to: Math.max(stretch.to, stretch.from + 1) }))
    if (value !== undefined) like.set(name, String(value));
  return timelineLink(stretch, { like: String(like), ...changes });
}
