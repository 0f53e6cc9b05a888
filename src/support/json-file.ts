import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { readText } from "./text-file.ts";
import { UserError } from "./user-error.ts";

/** Reads a JSON file. `JSON.parse` names no line for a fault, so a second parser finds it. */
export function readJson(path: string, label: string): unknown {
  const text = readText(path);
  try {
    return JSON.parse(text);
  } catch {
    const errors: ParseError[] = [];
    parse(text, errors, { disallowComments: true });
    const [first] = errors;
    const line = text.slice(0, first?.offset).split("\n").length;
    const fault = first
      ? printParseErrorCode(first.error)
          .replace(/\B[A-Z]/g, " $&")
          .toLowerCase()
      : "a fault";
    throw new UserError(`${label} can't be read as JSON: ${fault} in line ${line}.`);
  }
}
