import { useEffect, useRef } from "preact/hooks";
import { change } from "../route";

/** A box whose text is the URL's "search". It keeps its own while it is typed in, since the URL lags behind. */
export function SearchBox({ label, params }: { label: string; params: URLSearchParams }) {
  const box = useRef<HTMLInputElement>(null);
  const typed = useRef(new Set<string>());
  const text = params.get("search") ?? "";
  useEffect(() => {
    if (box.current && !typed.current.has(text)) box.current.value = text;
    if (box.current?.value === text) typed.current.clear();
  }, [text]);
  const input = (value: string) => {
    typed.current.add(value);
    change({ search: value || undefined }, "replace");
  };
  return (
    <input
      type="search"
      ref={box}
      placeholder={label}
      aria-label={label}
      onInput={(e) => input(e.currentTarget.value)}
    />
  );
}
