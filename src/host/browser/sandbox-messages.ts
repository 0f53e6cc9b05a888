import type { PageReport } from "../../probe/watch-page.ts";

/** What the spec guarantees a widget, and no more. */
export const SANDBOX_FLAGS = "allow-scripts allow-same-origin";

export type ProbeReport = PageReport | { kind: "loaded" } | { kind: "relative-url"; url: string };

/** The one message between frames that isn't JSON-RPC. */
export interface ProbeMessage {
  mcpAppReport: ProbeReport;
}
