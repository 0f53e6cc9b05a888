import type { PageReport } from "../../rules/page-rules.ts";

export type ProbeReport = PageReport | { kind: "loaded" };

/** The one message between frames that isn't JSON-RPC. */
export interface ProbeMessage {
  mcpAppReport: ProbeReport;
}
