import type { Theme } from "../parts/canvas";

/** What every part of the timeline draws with. */
export interface Brush {
  context: CanvasRenderingContext2D;
  theme: Theme;
  xOf: (ns: number) => number;
  widthPx: number;
}
