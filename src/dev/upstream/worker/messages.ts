// What dev and its worker say to each other over IPC. Requests over HTTP go to the worker's port instead.
import type { Inspection } from "../../../runtime/inspect.ts";
import type { RuntimeEvent } from "../../../runtime/runtime-event.ts";

/** Holds the worker's secret, then the caller's address if there is one. Without it the worker's port answers nobody. */
export const DEV_HEADER = "mcp-app-dev";

export interface WidgetText {
  name: string;
  html: string;
  /** Set if reading it should fail. */
  error?: string;
}

export interface Door {
  port: number;
  secret: string;
}

export type Loaded =
  | { outcome: "loaded"; door: Door /** False if its auth has a mistake that would leave it open. */; isSafe: boolean }
  | { outcome: "failed"; cause: string };

export type ToWorker =
  | { type: "preload"; urls: string[] }
  | { type: "load"; file: string }
  | { type: "inspect" }
  | { type: "widgets"; names: string[]; texts: WidgetText[] }
  | { type: "rpc"; json: string }
  | { type: "ping" }
  | { type: "stop" };

export type FromWorker =
  | { type: "loaded"; loaded: Loaded; copiedWidgets: string[] }
  | { type: "inspected"; inspection?: Inspection }
  | { type: "need-widget"; name: string }
  | { type: "took-widget"; name: string }
  | { type: "rpc"; json: string }
  | { type: "event"; event: RuntimeEvent }
  | { type: "exiting"; stack: string }
  | { type: "pong" };
