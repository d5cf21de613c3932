// What api/request sends. docs/reference/json.md describes it.
import type { Breakdown, Place } from "../model";

export interface RequestRecording {
  path: string;
  service: string;
  host?: string;
  index: number;
  start_ns: number;
  aligned_by: "clock" | "calls" | "nothing";
  shift_ns?: number;
}

export interface RequestSpan {
  span_id: string;
  depth: number;
  name: string;
  service: string;
  recording: number;
  task: number;
  goroutine: number;
  start_ns: number;
  duration_ns: number;
  cut?: "start" | "end";
  queued_ns?: number;
  states?: Breakdown;
  path_ns: number;
  unrecorded_ns?: number;
}

export interface RequestPart extends Place {
  service: string;
  span: string;
  state: string;
  time_ns: number;
  rough?: boolean;
}
export interface RequestStep extends RequestPart {
  span_id: string;
  start_ns: number;
}

export interface TracedRequest {
  trace_id: string;
  start?: string;
  duration_ns: number;
  incomplete: boolean;
  recordings: RequestRecording[];
  spans: RequestSpan[];
  critical_path: {
    states_ns: Record<string, number>;
    services_ns: Record<string, number>;
    parts: RequestPart[];
    longest_steps: RequestStep[];
  };
}

export type RequestAnswer = { missing: string } | { request: TracedRequest; warnings: string[] };
