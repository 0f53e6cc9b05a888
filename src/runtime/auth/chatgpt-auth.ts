// ChatGPT learns a tool's scopes from the tool, and is documented to take a challenge from a tool's result.
import type { Tool } from "@modelcontextprotocol/server";
import { isRecord } from "../../diagnostics/shape.ts";
import { HttpError } from "../http/http-error.ts";

/** Schemes that the user wrote in `_meta` win. */
export function withSecuritySchemes(tool: Tool, scopes: string[]): Tool & { securitySchemes: unknown } {
  const securitySchemes = tool._meta?.securitySchemes ?? [{ type: "oauth2", scopes }];
  return { ...tool, securitySchemes, _meta: { ...tool._meta, securitySchemes } };
}

class ChallengeAsResult extends HttpError {
  readonly #id: unknown;

  constructor(id: unknown, challenge: string) {
    super(403, "Forbidden: sign in again to allow this.", { "www-authenticate": challenge });
    this.#id = id;
  }

  override toResponse(): Response {
    const result = {
      resultType: "complete",
      isError: true,
      content: [{ type: "text", text: this.message }],
      _meta: { "mcp/www_authenticate": [this.headers["www-authenticate"]] },
    };
    return Response.json({ jsonrpc: "2.0", id: this.#id, result }, { headers: this.headers });
  }
}

/** ChatGPT's calls carry hints such as "openai/locale". */
function isFromChatGpt(params: unknown): boolean {
  const hints = isRecord(params) && isRecord(params._meta) ? Object.keys(params._meta) : [];
  return hints.some((key) => key.startsWith("openai/"));
}

/** A challenge that has refused `body`, in ChatGPT's form. Undefined for other clients, which act only on a 403. */
export function chatGptChallenge(body: unknown, challenge: string | null | undefined): HttpError | undefined {
  if (!challenge || !isRecord(body) || body.method !== "tools/call" || !isFromChatGpt(body.params)) return undefined;
  return new ChallengeAsResult(body.id, challenge);
}
