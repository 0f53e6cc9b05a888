// What the shell and the agent in a nested frame say to each other. They use a port of their own: a host may tamper
// with the window's messages, and without allow-same-origin neither can touch the other's window.
import type { HotModule } from "../../protocol/dev-marks.ts";
import type { Report } from "../../protocol/live-protocol.ts";

/** The one window message, which carries the port. */
export const PORT_OFFER = "mcp-app-live-port";

/** The agent sets this on its document, to show that scripts run there. */
export const AGENT_MARK = "data-mcp-app-agent";

export interface FieldValue {
  value?: string;
  checked?: boolean;
  selected?: string[];
  open?: boolean;
  html?: string;
}

/** What tells a field from the others in a page whose source has changed. A clue that it lacks is "". */
export interface FieldClues {
  /** Its tag and type. */
  kind: string;
  id: string;
  name: string;
  label: string;
  placeholder: string;
  /** The text beside it. */
  nearby: string;
}

export interface Field {
  clues: FieldClues;
  /** Only where the user changed it. */
  value?: FieldValue;
  focus?: { selection?: [start: number, end: number] };
}

/** What the user did to a page that its code doesn't keep. */
export interface PageState {
  /** All of the page's fields, followed by those of earlier versions whose values have found no place yet. */
  forms: Field[][];
  /** By selector. */
  scrolls: Record<string, [left: number, top: number]>;
  /** The selector of a focused element that is no field. */
  focus?: string;
}

/** What a new version needs before its scripts run. */
export interface Bearings {
  url: string;
  historyState: unknown;
  /** That of `connectWidget`, which may not have been sent yet. */
  viewState?: object;
}

/** The styling that the host put into the shell's page, and so would have put into the widget's. */
export interface HostLook {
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
  | { type: "look"; look: HostLook }
  | { type: "write"; page: string; bearings?: Bearings }
  | { type: "patch"; patch: Patch }
  | { type: "await-drawing" }
  | { type: "locate" }
  | { type: "capture" }
  | { type: "restore"; state: PageState };

export type FromAgent =
  | { type: "message"; message: unknown; isUsers: boolean }
  | { type: "started" }
  | { type: "parsed" }
  | { type: "patched"; applied: boolean }
  | { type: "drawn" }
  | { type: "located"; bearings: Bearings }
  | { type: "captured"; state: PageState }
  | { type: "wheel"; init: WheelEventInit }
  | { type: "color-scheme"; value: string }
  | { type: "report"; report: Report };
