import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { readText } from "./text-file.ts";
import { UserError } from "./user-error.ts";

export interface JsonSyntaxError {
  cause: string;
  offset: number;
}

/** The first syntax error in a text that should be JSON. `JSON.parse` doesn't always say where it is, so another parser does. */
export function findJsonError(text: string): JsonSyntaxError | undefined {
  const errors: ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  const [first] = errors;
  if (!first) return undefined;
  const { error, offset } = first;
  const isTrailingComma = text.slice(0, offset).trimEnd().endsWith(",") && /[\]}]/.test(text.charAt(offset));
  const words = printParseErrorCode(error).replace(/\B[A-Z]/g, " $&");
  return { cause: isTrailingComma ? "a trailing comma" : words.toLowerCase(), offset };
}

/** A file that is not JSON. */
export class JsonError extends UserError {
  readonly line: number;

  constructor(label: string, cause: string, line: number) {
    super(`${label} can't be read as JSON: ${cause} in line ${line}.`);
    this.line = line;
  }
}

export function readJson(path: string, label: string): unknown {
  const text = readText(path);
  try {
    return JSON.parse(text);
  } catch {
    const syntaxError = findJsonError(text);
    const line = text.slice(0, syntaxError?.offset).split("\n").length;
    throw new JsonError(label, syntaxError?.cause ?? "a syntax error", line);
  }
}
