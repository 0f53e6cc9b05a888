import { isLoopback } from "../../protocol/loopback.ts";
import { SetupError } from "../setup-error.ts";

/** Tokens and keys must not cross a network in the clear. */
export function secureUrl(place: string, value: unknown): URL {
  if (!value) throw new SetupError(`${place} has no value. If it comes from an environment variable, set that.`);
  const url = typeof value === "string" && URL.canParse(value) ? new URL(value) : undefined;
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname))) return url;
  throw new SetupError(`${place} must be an https URL (or http on localhost), but is ${JSON.stringify(value)}.`);
}
