import { useEffect, useRef } from "preact/hooks";

/** Runs the action of a key, by its name in lower case, unless the key is meant for an input or the browser. */
export function useKeys(actions: Record<string, () => unknown>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const press = (e: KeyboardEvent) => {
      const action = latest.current[e.key.toLowerCase()];
      const isTyping = ["search", "select-one"].includes((e.target as HTMLInputElement).type);
      // AltGr, which some keyboards need for brackets, comes as Control and Alt.
      if (!action || isTyping || e.metaKey || (e.ctrlKey && !e.altKey) || (e.altKey && e.key.startsWith("Arrow")))
        return;
      e.preventDefault();
      action();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
