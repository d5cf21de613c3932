import { useEffect } from "preact/hooks";
import { useAnswer } from "../api";
import { change, stretchText } from "../route";
import { zoomed } from "./view";

/** Turns a link's likeness into the span or the call that the server finds for it. It says if there is none. */
export function useLikeness(like: string | null): string | undefined {
  const { value, error } = useAnswer("example", like ? Object.fromEntries(new URLSearchParams(like)) : undefined);
  const example = value?.example;
  useEffect(() => {
    if (!example) return;
    const stretch = { from: example.start_ns, to: example.end_ns };
    const found = example.track.startsWith("c")
      ? { mark: stretchText(stretch), view: stretchText(zoomed(stretch, 1.5, 0.5)) }
      : {
          span: `${example.track}@${Math.floor((stretch.from + stretch.to) / 2)}`,
          view: stretchText(zoomed(stretch, 6, 0.5)),
          pin: /^g(\d+)$/.exec(example.track)?.[1],
        };
    change({ like: undefined, ...found }, "replace");
  }, [example]);
  if (!value || example) return error;
  return like?.includes("caller=")
    ? "That call was too short to be kept; its time is marked."
    : "No single span shows this; its time is marked.";
}
