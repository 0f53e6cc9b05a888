import { createHmac, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { shortHash } from "../../support/hash.ts";
import { homePath } from "../../support/home.ts";

const NAME_PREFIX = "mcp-app-access-";
const SECRET_BYTES = 32;

/** It is kept on disk, so that open tabs still work after a restart. */
function cookieSecret(): Buffer {
  const file = homePath("cookie-secret");
  const fresh = randomBytes(SECRET_BYTES);
  try {
    mkdirSync(homePath(), { recursive: true, mode: 0o700 });
    if (!existsSync(file)) writeFileSync(file, fresh, { mode: 0o600 });
    const stored = readFileSync(file);
    return stored.length === SECRET_BYTES ? stored : fresh;
  } catch {
    // With a read-only home folder, the cookie lasts for this run.
    return fresh;
  }
}

/** `NAME=VALUE`. All ports of a host share their cookies, so the name differs whenever the value does. */
export function accessCookie(scope: string): string {
  const value = createHmac("sha256", cookieSecret()).update(scope).digest("hex");
  return `${NAME_PREFIX}${shortHash(value)}=${value}`;
}

export function cookiesOf({ headers }: IncomingMessage): string[] {
  return headers.cookie?.split(/;\s*/) ?? [];
}

/** For a request that goes on to the user's server, which may be on another machine. */
export function removeAccessCookies(req: IncomingMessage): void {
  const others = cookiesOf(req).filter((cookie) => !cookie.startsWith(NAME_PREFIX));
  if (others.length > 0) req.headers.cookie = others.join("; ");
  else delete req.headers.cookie;
}
