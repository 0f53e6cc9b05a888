import { isRecord } from "../../../diagnostics/shape.ts";
import { messageOf } from "../../../support/user-error.ts";

/** How the text in a box is read. */
export type Notation = "text" | "number" | "json";

/** Typed text that means no value yet. It takes the value's place, so that no older or rounded one is sent for it. */
export class Unfinished {
  readonly text: string;
  readonly error: string;
  readonly notation?: Notation;

  constructor(text: string, error: string, notation?: Notation) {
    this.text = text;
    this.error = error;
    this.notation = notation;
  }

  toJSON(): string {
    return this.text;
  }
}

/** An item of a list, or a key of a record, that has no value yet. */
export const BLANK = new Unfinished("", "Enter a value, or remove this.");

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const STRINGS_AND_NUMBERS = /"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/gi;

export function isObject(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof Unfinished);
}

export function isFinished(value: unknown): boolean {
  if (value instanceof Unfinished) return false;
  return typeof value !== "object" || value === null || Object.values(value).every(isFinished);
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function significantDigits(decimal: string): string {
  return decimal.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
}

function roundingError(decimal: string): string | undefined {
  const sent = String(Number(decimal));
  const isExact = Number.isFinite(Number(decimal)) && significantDigits(sent) === significantDigits(decimal);
  if (isExact) return undefined;
  return `${decimal} can't be sent exactly: an MCP client in JavaScript turns it into ${sent}. Have the tool take it as a string.`;
}

function readNumber(text: string): number | Unfinished {
  const error = DECIMAL.test(text.trim()) ? roundingError(text.trim()) : "Expected a number, such as 12 or 0.5.";
  return error ? new Unfinished(text, error, "number") : Number(text);
}

function readJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    const numbers = text.match(STRINGS_AND_NUMBERS)?.filter((token) => !token.startsWith('"'));
    const error = numbers?.map(roundingError).find(Boolean);
    return error ? new Unfinished(text, error, "json") : value;
  } catch (error) {
    return new Unfinished(text, messageOf(error), "json");
  }
}

/** The value that a box means. An empty box means none. */
export function read(text: string, notation: Notation): unknown {
  if (notation === "text") return text || undefined;
  if (text.trim() === "") return undefined;
  return notation === "number" ? readNumber(text) : readJson(text);
}

export function readArguments(text: string): Record<string, unknown> | Unfinished {
  const value = text.trim() === "" ? {} : readJson(text);
  if (value instanceof Unfinished || isObject(value)) return value;
  return new Unfinished(text, "Expected an object.", "json");
}
