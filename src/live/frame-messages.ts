// What the shell and the agent in a nested frame say to each other. They use postMessage, as without
// allow-same-origin neither can touch the other's window.
import type { PageReport } from "../probe/watch-page.ts";
import type { HotModule } from "../spec/dev-marks.ts";

export const CONTROL = "mcpAppLive";

export interface FieldState {
  value?: string;
  checked?: boolean;
  selected?: string[];
  open?: boolean;
}

/** What the user did to a page that its code doesn't keep. Elements are named by selector. */
export interface PageState {
  fields: Record<string, FieldState>;
  scrolls: Record<string, [left: number, top: number]>;
  focus?: { selector: string; selection?: [start: number, end: number] };
}

export interface Patch {
  styles: Record<string, string>;
  modules: Record<string, HotModule>;
}

export type ToAgent =
  | { type: "evaluate"; scripts: string[] }
  | { type: "write"; page: string }
  | { type: "patch"; patch: Patch }
  | { type: "await-drawing" }
  | { type: "capture" }
  | { type: "restore"; state: PageState };

export type FromAgent =
  | { type: "started" }
  | { type: "parsed" }
  | { type: "patched"; applied: boolean }
  | { type: "drawn" }
  | { type: "captured"; state: PageState }
  | { type: "restoring"; active: boolean }
  | { type: "user-input" }
  | { type: "color-scheme"; value: string }
  | { type: "report"; report: PageReport };
