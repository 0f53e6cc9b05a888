import type { AuthSettings, Identity, VerifiedCaller } from "./settings.ts";

/** Anything but a list counts as none: a string's `includes` would find "admin" in "not-admin". */
const listOf = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((entry) => typeof entry === "string") : [];

export function bearerToken({ headers }: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
}

export function toIdentity(caller: VerifiedCaller): Identity {
  return { ...caller, roles: listOf(caller.roles), scopes: listOf(caller.scopes), claims: caller.claims ?? {} };
}

export function stdioIdentity(auth: AuthSettings | undefined): Identity | undefined {
  return auth?.stdio && toIdentity({ subject: "local", ...auth.stdio });
}
