import type { PageReport } from "../probe/watch-page.ts";

export type ProbeReport = PageReport | { kind: "loaded" } | { kind: "relative-url"; url: string };

/** The one message between frames that isn't JSON-RPC. */
export interface ProbeMessage {
  mcpAppReport: ProbeReport;
}
