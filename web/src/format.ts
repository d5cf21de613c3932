import type { Place } from "./model";

function scaled(value: number, units: string[]): string {
  let unit = 0;
  while (unit + 1 < units.length && Math.abs(value) / 1000 ** unit >= 999.5) unit++;
  const n = value / 1000 ** unit;
  return (
    (unit === 0 || Math.abs(n) >= 99.95 ? count(Math.round(n)) : n.toFixed(Math.abs(n) >= 9.995 ? 1 : 2)) + units[unit]
  );
}

export const count = (n: number): string =>
  n.toLocaleString("en-US", { maximumFractionDigits: Math.abs(n) < 100 ? 2 : 0 });
export const duration = (ns: number | undefined): string =>
  ns === undefined ? "–" : ns === 0 ? "0" : scaled(ns, ["ns", "µs", "ms", "s"]);
export const bytes = (n: number): string => scaled(n, [" B", " kB", " MB", " GB", " TB"]);
export const plural = (n: number, noun: string): string => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** A dump tells a wait only in whole minutes. */
export const waited = (ns: number): string => (ns % 60e9 ? duration(ns) : ns > 0 ? plural(ns / 60e9, "minute") : "–");

/** Never rounds something to nothing, or most to all. */
export function percent(part: number, whole: number): string {
  const p = whole === 0 ? 0 : (100 * part) / whole;
  if (p > 0 && p < 0.05) return "<0.1%";
  if (p >= 99.95 && p < 100) return ">99.9%";
  return `${p.toFixed((p > 0 && p < 9.95) || (p >= 99 && p < 100) ? 1 : 0)}%`;
}

const nsPerUnit: Record<string, number> = {
  nanoseconds: 1,
  microseconds: 1e3,
  milliseconds: 1e6,
  seconds: 1e9,
  "cpu-seconds": 1e9,
};

export function inUnit(value: number, unit: string): string {
  const ns = nsPerUnit[unit];
  if (value >= 2 ** 62) return "no limit";
  return ns ? duration(value * ns) : unit === "bytes" ? bytes(value) : count(value);
}

/** A point in time, with as many digits as tell it from one that is a step away. */
export function instant(ns: number, stepNs: number): string {
  const [size, unit] = ns >= 1e9 || stepNs >= 1e8 ? [1e9, "s"] : ns >= 1e6 || stepNs >= 1e5 ? [1e6, "ms"] : [1e3, "µs"];
  return ns === 0
    ? "0"
    : (ns / size).toFixed(Math.min(9, Math.max(0, Math.ceil(Math.log10(size / stepNs) - 1e-9)))) + unit;
}

/** Writes a function's name as stack.Tidy does: without the module's major version, or the linker's escapes. */
export function tidyName(name: string): string {
  const path = /^(?:[^[]*\/)?[^./[]*(?=\.)/.exec(name)?.[0] ?? "";
  // No module's path ends in /v0 or /v1, so that is a package's name.
  const tidy = /\/v[01]$/.test(path) ? path : path.replace(/(\/|%2e)v\d+$/, "");
  return tidy.replaceAll("%2e", ".") + name.slice(path.length);
}

/** Also drops the folders of the import path. */
export const shortName = (name: string): string => tidyName(name).replace(/^[^\s([]*\//, "");
export const fileLine = (place: Place): string =>
  place.file ? `${place.file.replace(/.*[/\\]/, "")}:${place.line}` : "";

/** Cuts a name in its middle, so that it keeps both its package and its end. */
export function shortened(name: string, length: number): string {
  if (name.length <= length) return name;
  const head = name.indexOf(".") + 1;
  const tail = length - head - 2;
  return head > 0 && tail >= 4 ? `${name.slice(0, head - 1)}…${name.slice(-tail)}` : `${name.slice(0, length - 2)}…`;
}
