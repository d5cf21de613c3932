import type { ComponentChildren } from "preact";
import { isExported } from "../api";

export function Pending({ error, doing }: { error: string | undefined; doing: string }) {
  return error ? (
    <p class="empty failure" role="alert">
      {error}
    </p>
  ) : (
    <p class="empty working" role="status">
      {doing}…
    </p>
  );
}

export function Empty({ why, children }: { why: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{why}</h2>
      <p>{children}</p>
    </div>
  );
}

export function NoTrace() {
  return (
    <Empty why="This needs an execution trace, and the input has none">
      Record one with <code>goscope run ./your/program</code>, or from a live server with{" "}
      <code>goscope attach host:port</code>.
    </Empty>
  );
}

export function Card({
  title,
  note,
  wide,
  children,
}: {
  title: string;
  note?: ComponentChildren;
  wide?: boolean;
  children: ComponentChildren;
}) {
  return (
    <section class={wide ? "card wide" : "card"}>
      <h2>
        {title} <small>{note}</small>
      </h2>
      {children}
    </section>
  );
}

/** A saved page has no timeline, so there this is plain text. */
export function TimelineLink({ href, children }: { href: string; children: ComponentChildren }) {
  return isExported ? <span>{children}</span> : <a href={href}>{children}</a>;
}
