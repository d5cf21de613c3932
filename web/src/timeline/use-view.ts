import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { change, currentRoute, parseStretch, type Stretch, stretchText } from "../route";
import { clamped } from "./view";

const restMs = 300;

/** The view moves at once, and goes into the URL when it comes to rest, so that Back undoes a whole gesture. */
export function useView(inURL: string | null, durationNs: number) {
  const settled = useMemo(
    () => clamped(parseStretch(inURL) ?? { from: 0, to: durationNs }, durationNs),
    [inURL, durationNs],
  );
  const [moving, setMoving] = useState<Stretch>();
  const latest = useRef(settled);
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => {
    if (timer.current !== undefined) return; // the gesture has gone on
    latest.current = settled;
    setMoving(undefined);
  }, [settled]);
  useEffect(() => () => clearTimeout(timer.current), []);
  const move = useCallback(
    (to: (view: Stretch) => Stretch) => {
      latest.current = clamped(to(latest.current), durationNs);
      setMoving(latest.current);
      clearTimeout(timer.current);
      timer.current = setTimeout(() => {
        timer.current = undefined;
        if (currentRoute().page === "timeline") change({ view: stretchText(latest.current) });
      }, restMs);
    },
    [durationNs],
  );
  return { view: moving ?? settled, settled, move };
}
