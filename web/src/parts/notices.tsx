import type { ComponentChildren } from "preact";
import { isExported } from "../api";
import type { About } from "../model";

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

/** Says that the input lacks something, unless that may be in a file which could not be read. */
export function Absent({ what, about, children }: { what: string; about: About; children: ComponentChildren }) {
  return about.damaged.length > 0 ? (
    <Empty why={`This needs ${what}, and the input has none that can be read`}>{about.damaged.join("; ")}</Empty>
  ) : (
    <Empty why={`This needs ${what}, and the input has none`}>{children}</Empty>
  );
}

export function NoTrace({ about }: { about: About }) {
  return (
    <Absent what="an execution trace" about={about}>
      Record one with <code>goscope run ./your/program</code>, or from a live server with{" "}
      <code>goscope attach host:port</code>.
    </Absent>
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

/** A link to what only a server can show. In a saved page it is plain text. */
export function LiveLink({ href, children }: { href: string; children: ComponentChildren }) {
  return isExported ? <span>{children}</span> : <a href={href}>{children}</a>;
}
