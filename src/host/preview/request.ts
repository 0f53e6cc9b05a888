import type { McpUiTheme } from "@modelcontextprotocol/ext-apps";
import { findJsonError } from "../../support/json-file.ts";
import { encodeRawPayload } from "./raw-payload.ts";

const MAX_PAYLOAD_CHARACTERS = 200_000;
const PARAMETERS = ["payload", "widget", "theme"];
const EXCERPT_CHARACTERS = 30;
/** An object, or a list of more than numbers. "[INFO] Started" is plain text. */
const MEANT_AS_JSON = /^\s*(\{|\[\s*["[{])/;

/** Why a preview can't be shown. */
export class PreviewError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface PreviewRequest {
  widget?: string;
  theme: McpUiTheme;
  payload?: string;
  /** What is probably a mistake in the address, though a page can be shown. */
  warnings: string[];
}

function syntaxProblem(payload: string): string | undefined {
  const fault = MEANT_AS_JSON.test(payload) ? findJsonError(payload) : undefined;
  if (!fault) return undefined;
  const excerpt = payload.slice(Math.max(0, fault.offset - EXCERPT_CHARACTERS), fault.offset + EXCERPT_CHARACTERS);
  return `The payload is not JSON: ${fault.cause} at character ${fault.offset + 1}, in: ${excerpt}`;
}

function assertWithinLimit(payload: string): void {
  if (payload.length <= MAX_PAYLOAD_CHARACTERS || [...payload].length <= MAX_PAYLOAD_CHARACTERS) return;
  const limit = MAX_PAYLOAD_CHARACTERS.toLocaleString("en");
  throw new PreviewError(413, `The payload is over ${limit} characters. Hosts cut results off well before that.`);
}

/** Reads the query of a preview's address, from its "?" on. Throws a `PreviewError`. */
export function parsePreviewRequest(search: string): PreviewRequest {
  const reencoded = encodeRawPayload(search);
  const query = new URLSearchParams(reencoded ?? search);
  const payload = query.get("payload") ?? undefined;
  assertWithinLimit(payload ?? "");
  if (payload?.includes("\uFFFD") && !/%EF%BF%BD/i.test(search))
    throw new PreviewError(
      400,
      'The payload has a "%" that does not start a UTF-8 character. Write a percent sign as %25.',
    );

  // Broken JSON that was encoded with care may be meant, to see how the widget copes.
  const problem = syntaxProblem(payload ?? "");
  if (problem && reencoded) {
    const advice = 'Fix it, or percent-encode it to send it as plain text. Outside a browser, write "#" as %23.';
    throw new PreviewError(400, `${problem}\n${advice}`);
  }
  const theme = query.get("theme") ?? "light";
  if (theme !== "light" && theme !== "dark") throw new PreviewError(400, "theme must be light or dark.");

  const warnings = problem ? [`${problem}\nThe widget gets it as text, with no structuredContent.`] : [];
  const stray = [...query.keys()].find((name) => !PARAMETERS.includes(name));
  if (stray !== undefined)
    warnings.push(`The parameter "${stray.slice(0, 100)}" is ignored. If it is part of the payload, write "&" as %26.`);
  return { widget: query.get("widget")?.normalize(), theme, payload, warnings };
}
