import { useEffect, useState } from "preact/hooks";
import type { Answers } from "./model";
import { type Changes, currentRoute } from "./route";

// A page from 'report -html' carries its answers with it.
const embedded: Record<string, unknown> | null = JSON.parse(document.getElementById("answers")?.textContent ?? "null");
export const isExported = embedded !== null;

function pathOf(name: string, params: Changes): string {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries({ rec: currentRoute().params.get("rec") ?? undefined, ...params })) {
    if (value !== undefined) query.set(key, String(value));
  }
  query.sort();
  return `${name}?${query}`;
}

async function fetchPath<T>(path: string, signal?: AbortSignal): Promise<T> {
  if (embedded) {
    const answer = embedded[path] ?? {
      failure: "A saved page does not have this. Open the recording with 'goscope view'.",
    };
    if (typeof answer === "object" && "failure" in answer) throw new Error(String(answer.failure));
    return answer as T;
  }
  const response = await fetch(`api/${path}`, { signal }).catch(() => {
    throw new Error("goscope does not answer. Is 'goscope view' still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export function ask<N extends keyof Answers>(name: N, params: Changes, signal?: AbortSignal): Promise<Answers[N]> {
  return fetchPath(pathOf(name, params), signal);
}

export interface Answer<T> {
  value?: T;
  error?: string;
}

/** Asks whenever the parameters change, and not at all without them. The answer is empty meanwhile. */
export function useAnswer<N extends keyof Answers>(name: N, params: Changes | undefined): Answer<Answers[N]> {
  const path = params && pathOf(name, params);
  const [answer, setAnswer] = useState<Answer<Answers[N]> & { path?: string }>({});
  useEffect(() => {
    if (!path) return;
    const request = new AbortController();
    fetchPath<Answers[N]>(path, request.signal).then(
      (value) => request.signal.aborted || setAnswer({ path, value }),
      (error: Error) => request.signal.aborted || setAnswer({ path, error: error.message }),
    );
    return () => request.abort();
  }, [path]);
  return answer.path === path ? answer : {};
}
