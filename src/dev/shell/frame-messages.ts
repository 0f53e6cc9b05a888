// What the shell and the agent in a nested frame say to each other. They use a port of their own: a host may tamper
// with the window's messages, and without allow-same-origin neither can touch the other's window.

import type { PageState, UnrestoredText } from "../../host/reload/fields/page-state.ts";
import type { Report } from "../../host/reload/report.ts";
import type { Trigger } from "../../host/reload/trigger.ts";
import type { Write } from "../../host/reload/writes/write.ts";
import type { HotModule } from "../../protocol/dev-marks.ts";

/** The one window message, which carries the port. */
export const PORT_OFFER = "mcp-app-live-port";

/** The agent sets this on its document, to show that scripts run there. */
export const AGENT_MARK = "data-mcp-app-agent";

/** What a new version needs before its scripts run. */
export interface StartState {
  url: string;
  historyState: unknown;
  /** That of `connectWidget`, which may not have been sent yet. */
  viewState?: object;
}

/** The styling that the host put into the shell's page, and so would have put into the widget's. */
export interface HostStyles {
  css: string;
  bodyClasses: string[];
}

export interface Patch {
  styles: Record<string, string>;
  modules: Record<string, HotModule>;
}

export type ToAgent =
  | { type: "message"; message: unknown; origin: string }
  | { type: "evaluate"; scripts: string[] }
  | { type: "host-styles"; styles: HostStyles }
  | { type: "load"; page: string; startState?: StartState }
  | { type: "patch"; patch: Patch }
  | { type: "await-drawing" }
  | { type: "prepare-reload" }
  | { type: "capture" }
  | { type: "restore"; state: PageState }
  | { type: "discard-texts" }
  | { type: "write-decision"; id: number; action: "send" | "replay" | "skip"; answer?: unknown };

export type FromAgent =
  | { type: "message"; message: unknown; trigger: Trigger }
  // A write that doesn't use the bridge. The agent sends it itself, if the shell allows it.
  | { type: "write"; id: number; write: Write; trigger: Trigger }
  | { type: "write-answered"; id: number; answer: unknown }
  | { type: "unrestored"; texts: UnrestoredText[] }
  | { type: "started" }
  | { type: "parsed" }
  | { type: "patched"; applied: boolean }
  | { type: "drawn" }
  | { type: "prepared"; startState: StartState }
  | { type: "captured"; state: PageState }
  | { type: "wheel"; init: WheelEventInit }
  | { type: "color-scheme"; value: string }
  | { type: "report"; report: Report };
