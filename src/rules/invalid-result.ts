// A result that breaks its schema, or isn't JSON, fails its call. This tells such a failure from any other.
import type { CallToolResult } from "@modelcontextprotocol/client";
import type { Mistake } from "./finding.ts";
import { isRecord } from "./shape.ts";

/** The data of the error with which our runtime refuses a result. */
export const INVALID_RESULT_DATA = { invalidResult: true };

/** The SDKs say it in words alone: a server's in an error result, and a client's in the error that it throws. */
const SDK_SERVER_WORDS = /^(MCP error -\d+: )?Output validation error/;
const SDK_CLIENT_WORDS = /^(Structured content does not match|Tool \S+ has an output schema but)/;

export const INVALID_RESULT_FIX = "Return a result that fits the tool's outputSchema, or one with isError.";

/** Why the server's SDK put this result in the place of the tool's, if it did. */
export function faultInResult({ isError, content }: CallToolResult): string | undefined {
  const first = isError ? content?.[0] : undefined;
  return first?.type === "text" && SDK_SERVER_WORDS.test(first.text) ? first.text : undefined;
}

/** What was wrong with the tool's result, if that is why a call threw. */
export function faultInError(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const isOurs = "data" in error && isRecord(error.data) && error.data.invalidResult === true;
  return isOurs || SDK_CLIENT_WORDS.test(error.message) ? error.message : undefined;
}

export function invalidResult(fault: string): Mistake {
  return { rule: "call-failed", cause: `The call failed: ${fault}`, fix: INVALID_RESULT_FIX };
}
