// Tells a bug in a tool from a call that it refused on purpose, or that never reached it.
import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { Mistake } from "./finding.ts";
import {
  failedPydanticModel,
  isClientValidationError,
  isHiddenCrash,
  isLanguageError,
  isOutputValidationError,
} from "./sdk-errors.ts";
import { isRecord } from "./shape.ts";

/** The data of the error with which our runtime refuses a result. */
export const INVALID_RESULT_DATA = { invalidResult: true };

export const INVALID_RESULT_FIX = "Return a result that fits the tool's outputSchema, or one with isError.";

export function errorTextOf({ isError, content }: CallToolResult): string {
  const first = isError ? content?.[0] : undefined;
  return first?.type === "text" ? first.text : "";
}

/** Whether the server's SDK put this in the place of a result that breaks its schema. */
export function replacesInvalidResult(result: CallToolResult): boolean {
  return isOutputValidationError(errorTextOf(result));
}

const callFailed = (reason: string, fix: string): Mistake => ({
  rule: "call-failed",
  cause: `The call failed: ${reason.slice(0, 300)}`,
  fix,
  errorText: reason,
});

/** Python's SDK names the model that refused a value. A tool's output schema is made of such models, and keeps their names. */
function breaksOutputModel({ outputSchema }: Tool, reason: string): boolean {
  const model = failedPydanticModel(reason);
  if (!model || !outputSchema) return false;
  return outputSchema.title === model || (isRecord(outputSchema.$defs) && model in outputSchema.$defs);
}

export function brokenResult(tool: Tool, result: CallToolResult): Mistake | undefined {
  const reason = errorTextOf(result);
  if (replacesInvalidResult(result) || breaksOutputModel(tool, reason)) return callFailed(reason, INVALID_RESULT_FIX);
  if (isLanguageError(reason))
    return callFailed(reason, "Look for a typo, a missing import or a missing value in the tool's code.");
  if (isHiddenCrash(reason)) return callFailed(reason, "The tool raised an exception. Its server has logged where.");
  return undefined;
}

/** For a call that threw. */
export function refusedResult(error: unknown): Mistake | undefined {
  if (!(error instanceof Error)) return undefined;
  const isByOurRuntime = "data" in error && isRecord(error.data) && error.data.invalidResult === true;
  return isByOurRuntime || isClientValidationError(error) ? callFailed(error.message, INVALID_RESULT_FIX) : undefined;
}
