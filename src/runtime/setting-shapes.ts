// Plain predicates rather than schemas, which would cost every start some milliseconds to build.
import type { Mistake } from "../rules/finding.ts";
import { isRecord } from "../rules/shape.ts";
import { suggest } from "../rules/suggest.ts";

interface Shape {
  /** In words, to follow "must be". */
  wanted: string;
  accepts(value: unknown): boolean;
  fields?: Record<string, Shape>;
  /** The fields that must be written, even if the environment leaves them undefined. */
  required?: string[];
}

const shape = (wanted: string, accepts: Shape["accepts"]): Shape => ({ wanted, accepts });
const object = (fields: Record<string, Shape>, required: string[] = []): Shape => ({
  ...shape("an object", isRecord),
  fields,
  required,
});
const optional = (inner: Shape, ...others: unknown[]): Shape => ({
  ...inner,
  wanted: [inner.wanted, ...others].join(" or "),
  accepts: (value) => value === undefined || others.includes(value) || inner.accepts(value),
});
const listOf = (wanted: string, pattern: RegExp, least = 0): Shape =>
  shape(
    wanted,
    (value) =>
      Array.isArray(value) &&
      value.length >= least &&
      value.every((entry) => typeof entry === "string" && pattern.test(entry)),
  );
const number = (wanted: string, accepts: (value: number) => boolean): Shape =>
  optional(shape(wanted, (value) => typeof value === "number" && accepts(value)));

/** OAuth's own grammar, which also keeps a scope from breaking out of a header. */
const SCOPE = /^[!#-[\]-~]+$/;
const text = optional(shape("a string", (value) => typeof value === "string"));
const texts = optional(listOf("a list of strings", /./));
const scopeList = listOf('a list of scopes, each without spaces, such as ["notes:read"]', SCOPE);
const scopes = optional(scopeList);
const count = number("a whole number above 0", (value) => Number.isInteger(value) && value > 0);
const seconds = number("a number of seconds, above 0 and at most 86400", (value) => value > 0 && value <= 86_400);

const common = { type: text, stdio: optional(object({ subject: text, roles: texts, scopes })) };
const issued = { ...common, issuer: text, resource: text, requiredScopes: scopeList };
const variable = shape(
  'the name of an environment variable, such as "MCP_TOKEN", and not its value',
  (value) => typeof value === "string" && /^[A-Z_][A-Z\d_]*$/.test(value),
);

export const AUTH = {
  none: object(common),
  token: object({ ...common, env: variable, grants: optional(object({ roles: texts, scopes })) }, ["env"]),
  oauth: object({ ...issued, audience: text, jwksUri: text, rolesClaim: text }, ["issuer", "resource"]),
  custom: object({ ...issued, verify: shape("a function", (value) => typeof value === "function") }, ["verify"]),
};

export const ACCESS = {
  roles: listOf('a list of one or more roles, such as ["admin"]', /./, 1),
  scopes: listOf('a list of one or more scopes, each without spaces, such as ["notes:read"]', SCOPE, 1),
};

const per = optional(shape('"address" or "user"', (value) => value === "address" || value === "user"));
const pool = optional(object({ requests: count, seconds, ranges: texts }), false);

export const LIMITS = object({
  rate: optional(object({ requests: count, seconds, per, pool }), true, false),
  bodyBytes: count,
  callSeconds: seconds,
  receiveSeconds: seconds,
});

export const HTTP = object({
  allowedHosts: texts,
  allowedOrigins: texts,
  proxyHops: number("the exact number of proxies, such as 1", (value) => Number.isInteger(value) && value >= 0),
});

export const unsafe = (cause: string, fix: string): Mistake => ({ rule: "unsafe-setting", cause, fix });

/** Never quotes a value, which may be a secret in the wrong place. */
export function* settingMistakes(value: unknown, expected: Shape, place: string): Generator<Mistake> {
  const { accepts, wanted, fields, required = [] } = expected;
  if (!accepts(value)) return yield unsafe(`${place} has the wrong shape.`, `It must be ${wanted}.`);
  if (!fields || !isRecord(value)) return;
  for (const key of required.filter((name) => !(name in value))) yield unsafe(`${place}.${key} is missing.`, "Add it.");
  for (const [key, inner] of Object.entries(value)) {
    const field = Object.hasOwn(fields, key) ? fields[key] : undefined;
    if (field) yield* settingMistakes(inner, field, `${place}.${key}`);
    else yield unsafe(`"${key}" in ${place} is unknown.`, suggest(key, Object.keys(fields)));
  }
}
