import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import type { Report } from "../../../rules/live-protocol.ts";
import type { Inspection } from "../../../runtime/inspect.ts";
import type { RuntimeEvent } from "../../../runtime/runtime-event.ts";

export interface WidgetUpdate {
  name: string;
  /** The last version that compiled. A number stands for a library that this worker has been sent. */
  parts: (string | number)[];
  error?: string;
}

export interface HttpRequest {
  method: string;
  url: string;
  headers: [string, string][];
  body?: Uint8Array<ArrayBuffer>;
  remoteAddress?: string;
  /** What a 2025-era client said when it opened its session. */
  supportsApps?: boolean;
  /** Serves widgets without the live shell. */
  plain?: boolean;
}

export interface HttpHead {
  status: number;
  headers: [string, string][];
}

/** The path of the user's bundle. Without one the worker stands in, so that clients stay connected. */
export type ServerCode = string | undefined;

export type ToWorker =
  | { type: "preload"; urls: string[] }
  | { type: "load"; code: ServerCode; live: boolean }
  | { type: "inspect" }
  | { type: "library"; element: string }
  | { type: "widgets"; names?: string[]; updates: WidgetUpdate[]; announce: boolean }
  | { type: "http"; id: number; request: HttpRequest }
  | { type: "abort"; id: number }
  | { type: "rpc"; message: JSONRPCMessage }
  | { type: "retire" }
  | { type: "ping" };

export type FromWorker =
  | {
      type: "loaded";
      failure?: string /** The widgets whose HTML the app took while it was imported. */;
      copiedWidgets: string[];
    }
  | { type: "inspected"; inspection?: Inspection }
  | { type: "need-widget"; name: string }
  | { type: "http"; id: number; head?: HttpHead; chunk?: Uint8Array; done: boolean }
  | { type: "rpc"; message: JSONRPCMessage }
  | { type: "event"; event: RuntimeEvent }
  | { type: "page-reports"; uri: string; reports: Report[] }
  | { type: "exiting"; stack: string }
  | { type: "pong" };
