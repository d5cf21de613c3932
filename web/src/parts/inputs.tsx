// Inputs whose values are in the URL.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type Changes, change, currentRoute } from "../route";

interface Props {
  name: string;
  /** Are made along with each change of the value. */
  resets?: Changes;
}

/** It keeps its own text while it is typed in, since the URL lags behind. Back undoes all that was typed in one go. */
export function TextBox({ name, label, resets }: Props & { label: string }) {
  const box = useRef<HTMLInputElement>(null);
  const typed = useRef(new Set<string>());
  const leftAt = useRef("");
  const text = currentRoute().params.get(name) ?? "";
  useEffect(() => {
    if (box.current && !typed.current.has(text)) box.current.value = text;
    if (box.current?.value === text) typed.current.clear();
  }, [text]);
  const input = (value: string) => {
    typed.current.add(value);
    change({ [name]: value || undefined, ...resets }, leftAt.current === location.hash ? "replace" : "push");
    leftAt.current = location.hash;
  };
  return (
    <input
      type="search"
      ref={box}
      placeholder={label}
      aria-label={label}
      spellcheck={false}
      onInput={(e) => input(e.currentTarget.value)}
      onBlur={() => {
        leftAt.current = "";
      }}
    />
  );
}

export function Checkbox({ name, resets, children }: Props & { children: ComponentChildren }) {
  const isOn = currentRoute().params.has(name);
  return (
    <label>
      <input type="checkbox" checked={isOn} onChange={() => change({ [name]: isOn ? undefined : 1, ...resets })} />{" "}
      {children}
    </label>
  );
}
