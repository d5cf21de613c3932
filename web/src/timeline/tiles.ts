// Fetches what the visible tracks show. A track keeps its last tile, stretched to fit, until the next arrives.
import { useEffect, useState } from "preact/hooks";
import { ask } from "../api";
import type { RowData } from "../model";
import type { Stretch } from "../route";
import { lengthOf } from "./view";

export interface Tile extends Stretch {
  width: number;
  data: RowData;
  madeFor: number;
}

interface Wish {
  tracks: string[];
  view: Stretch;
  widthPx: number;
  durationNs: number;
}

const mostTiles = 600;
const mostPerRequest = 200;

class Tiles {
  readonly byTrack = new Map<string, Tile>();
  error: string | undefined;
  isLoading = false;
  private wish: Wish | undefined;

  constructor(private readonly changed: () => void) {}

  /** One request is under way at a time, and is for the latest wish, so input never queues behind the server. */
  async want(wish: Wish): Promise<void> {
    this.wish = wish;
    if (this.isLoading) return;
    this.isLoading = true;
    try {
      for (let fulfilled: Wish | undefined; fulfilled !== this.wish; ) {
        const latest: Wish = this.wish;
        if (await this.load(latest)) this.changed();
        else fulfilled = latest;
      }
      this.error = undefined;
    } catch (error) {
      this.error = (error as Error).message;
    }
    this.isLoading = false;
    this.changed();
  }

  private async load({ tracks, view, widthPx, durationNs }: Wish): Promise<boolean> {
    const madeFor = lengthOf(view) / widthPx;
    const serves = (tile: Tile | undefined) =>
      tile && tile.from <= view.from && tile.to >= view.to - 1e-3 && Math.abs(tile.madeFor / madeFor - 1) < 0.01;
    const ids = [...new Set(tracks)].filter((id) => !serves(this.byTrack.get(id))).slice(0, mostPerRequest);
    if (ids.length === 0 || widthPx <= 0) return false;
    const margin = lengthOf(view) / 5;
    const [from, to] = [Math.max(0, Math.floor(view.from - margin)), Math.min(durationNs, Math.ceil(view.to + margin))];
    const width = Math.max(1, Math.min(8192, to - from, Math.round((to - from) / madeFor)));
    const rows = await ask("rows", { from, to, width, ids: ids.join() });
    for (const [i, id] of ids.entries()) {
      this.byTrack.delete(id);
      this.byTrack.set(id, { from, to, width, madeFor, data: rows[i] ?? {} });
    }
    for (const id of [...this.byTrack.keys()].slice(0, -mostTiles)) this.byTrack.delete(id);
    return true;
  }
}

export function useTiles({ tracks, view, widthPx, durationNs }: Wish): Tiles {
  const [, setArrivals] = useState(0);
  const [tiles] = useState(() => new Tiles(() => setArrivals((n) => n + 1)));
  const ids = tracks.join();
  useEffect(
    () => void tiles.want({ tracks: ids.split(",").filter(Boolean), view, widthPx, durationNs }),
    [tiles, ids, view, widthPx, durationNs],
  );
  return tiles;
}
