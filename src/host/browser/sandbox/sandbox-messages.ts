import type { PageReport } from "../../../diagnostics/rules/page-rules.ts";
import type { HostState } from "../../../widget/openai/translate.ts";

export type ProbeReport = PageReport | { kind: "loaded" };

/** The one message between frames that isn't JSON-RPC. */
export interface ProbeMessage {
  mcpAppReport: ProbeReport;
}

/** The event with which the headless host tells a frame why a load failed. */
export const LOAD_FAILED_EVENT = "mcp-app:load-failed";

export interface LoadFailure {
  url: string;
  reason: string;
}

/** Starts the id of each request that the host's window.openai makes. Those need no handshake. */
export const OPENAI_ID = "openai-request-";

/** What the host's window.openai starts with. The widget's frame holds it as `data-openai`. */
export interface OpenAiInit extends HostState {
  hasOwnBridge: boolean;
}
