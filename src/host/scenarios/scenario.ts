import type { CallToolResult } from "@modelcontextprotocol/client";
import type { Arguments } from "../call/record.ts";

/** A saved call. With a `result`, playing it calls no tool. */
export interface Scenario {
  name: string;
  /** Relative to the project, such as `scenarios/empty.json`. */
  file: string;
  description?: string;
  /** What a user might say to get this call. `mcp-app eval` asks a model that. */
  prompt?: string;
  tool: string;
  arguments: Arguments;
  result?: CallToolResult;
}

export interface ScenarioList {
  scenarios: Scenario[];
  /** One for each file that can't be used. The message names it. */
  errors: { file: string; message: string; line?: number }[];
}
