import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { classes } from "../classes";
import { shortened } from "../format";

interface Size {
  widthPx: number;
  heightPx: number;
}

export function useSize(ref: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState({ widthPx: 0, heightPx: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const observer = new ResizeObserver(() =>
      setSize({ widthPx: element.clientWidth, heightPx: element.clientHeight }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/** Clears a canvas, and scales it so that drawing is in CSS pixels. */
export function prepare(
  canvas: HTMLCanvasElement | null,
  { widthPx, heightPx }: Size,
): CanvasRenderingContext2D | undefined {
  const context = canvas?.getContext("2d");
  if (!canvas || !context || widthPx <= 0 || heightPx <= 0) return undefined;
  const [width, height] = [Math.round(widthPx * devicePixelRatio), Math.round(heightPx * devicePixelRatio)];
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${widthPx}px`, height: `${heightPx}px` });
  }
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, widthPx, heightPx);
  context.font = `11px ${getComputedStyle(document.body).fontFamily}`;
  context.textBaseline = "middle";
  return context;
}

/** Writes text within a width, or nothing if hardly any would fit. */
export function fitText(
  context: CanvasRenderingContext2D,
  text: string,
  xPx: number,
  yPx: number,
  widthPx: number,
): void {
  if (widthPx < 24) return;
  const fits = Math.floor((text.length * widthPx) / context.measureText(text).width);
  context.fillText(shortened(text, fits), xPx, yPx);
}

export interface Theme {
  color: (name: string) => string;
  fills: string[];
  inks: string[];
}

/** The style sheet's colours, which change with the system's light or dark setting. */
export function useTheme(): Theme {
  const [changes, setChanges] = useState(0);
  useEffect(() => {
    const dark = matchMedia("(prefers-color-scheme: dark)");
    const update = () => setChanges(changes + 1);
    dark.addEventListener("change", update);
    return () => dark.removeEventListener("change", update);
  }, [changes]);
  return useMemo(() => {
    const style = getComputedStyle(document.documentElement);
    const known = new Map<string, string>([["changes", String(changes)]]);
    const color = (name: string) =>
      known.get(name) ?? known.set(name, style.getPropertyValue(`--${name}`).trim()).get(name) ?? "";
    return {
      color,
      fills: classes.map((c) => color(c.key)),
      inks: classes.map((c) => color(`on-${c.key}`) || color("on-fill")),
    };
  }, [changes]);
}
