// Tells a call that a tool's own code has broken from one that it refused on purpose, or that never reached it.
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { Mistake } from "./finding.ts";
import { isRecord } from "./shape.ts";

/** The data of the error with which our runtime refuses a result. */
export const INVALID_RESULT_DATA = { invalidResult: true };

/** The SDKs say it in words alone: a server's in an error result, and a client's in the error that it throws. */
const INVALID_BY_SERVER = /^(MCP error -\d+: )?Output validation error/;
const INVALID_BY_CLIENT = /^(Structured content does not match|Tool \S+ has an output schema but)/;
/** A handler may throw to refuse a call, but these are the words of JavaScript and Python themselves. */
const SLIP_IN_CODE =
  /^[\w$]+ is not defined$|^\S+ is not a (function|constructor)$|^Cannot read properties of (undefined|null) |: name '\w+' is not defined$/;

export const INVALID_RESULT_FIX = "Return a result that fits the tool's outputSchema, or one with isError.";

export function errorTextOf({ isError, content }: CallToolResult): string {
  const first = isError ? content?.[0] : undefined;
  return first?.type === "text" ? first.text : "";
}

/** Whether the server's SDK put this in the place of a result that breaks its schema. */
export function replacesInvalidResult(result: CallToolResult): boolean {
  return INVALID_BY_SERVER.test(errorTextOf(result));
}

const callFailed = (reason: string, fix: string): Mistake => ({
  rule: "call-failed",
  cause: `The call failed: ${reason.slice(0, 300)}`,
  fix,
});

/** Python's SDK names the model that refused a value. A tool's output schema is made of such models, and keeps their names. */
function breaksOutputModel({ outputSchema }: Tool, reason: string): boolean {
  const model = /^Error executing tool \S+: \d+ validation errors? for (\w+)/.exec(reason)?.[1];
  if (!model || !outputSchema) return false;
  return outputSchema.title === model || (isRecord(outputSchema.$defs) && model in outputSchema.$defs);
}

export function brokenResult(tool: Tool, result: CallToolResult): Mistake | undefined {
  const reason = errorTextOf(result);
  if (replacesInvalidResult(result) || breaksOutputModel(tool, reason)) return callFailed(reason, INVALID_RESULT_FIX);
  if (SLIP_IN_CODE.test(reason))
    return callFailed(reason, "Look for a typo, a missing import or a missing value in the tool's code.");
  return undefined;
}

/** For a call that threw. */
export function refusedResult(error: unknown): Mistake | undefined {
  if (!(error instanceof Error)) return undefined;
  const isByOurRuntime = "data" in error && isRecord(error.data) && error.data.invalidResult === true;
  return isByOurRuntime || INVALID_BY_CLIENT.test(error.message)
    ? callFailed(error.message, INVALID_RESULT_FIX)
    : undefined;
}
