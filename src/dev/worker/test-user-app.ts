import type { TestUser } from "../../mcp-client/sign-in/account-state.ts";
import type { CustomAuth } from "../../runtime/auth/settings.ts";
import { assertSafe } from "../../runtime/define/safety-rules.ts";
import { createHttpApp, type HttpApp } from "../../runtime/http/app.ts";
import type { Runtime } from "../../runtime/runtime.ts";

/**
 * The same app behind another verifier, whose "token" is the encoded test user. It needs no issuer and no secret, and
 * roles and scopes are enforced by the code that a build uses.
 */
export async function createTestUserApp(runtime: Runtime): Promise<HttpApp> {
  const { definition } = runtime;
  if (!definition?.auth) throw new Error("An app without auth has no test users.");
  assertSafe(definition, runtime.widgets.names());
  const required = ("requiredScopes" in definition.auth && definition.auth.requiredScopes) || [];
  const auth: CustomAuth = {
    type: "custom",
    verify(token) {
      const { name, roles, scopes = [], claims }: TestUser = JSON.parse(Buffer.from(token, "base64url").toString());
      return { subject: name, roles, scopes: [...new Set([...required, ...scopes])], claims };
    },
  };
  return createHttpApp({ ...runtime, definition: { ...definition, auth } }, { env: process.env, isGuarded: true });
}
