// The mistakes that could leave an app more open than its author meant. Any of them stops the server.
// What may come from the environment, such as an issuer, is checked when the server starts: a build doesn't have it.
import { distance } from "fastest-levenshtein";
import { widgetUri } from "../rules/constants.ts";
import { about, type Finding, formatFinding, type Mistake } from "../rules/finding.ts";
import { isRecord } from "../rules/shape.ts";
import { suggest } from "../rules/suggest.ts";
import type { AppDefinition } from "./app-definition.ts";
import { isRestricted } from "./auth/access-rules.ts";
import type { Access } from "./auth/settings.ts";
import { APP_KEYS, TOOL_KEYS, WIDGET_KEYS } from "./definition-keys.ts";
import type { Runtime } from "./runtime.ts";
import { ACCESS, AUTH, HTTP, LIMITS, settingMistakes, unsafe } from "./setting-shapes.ts";
import { SetupError } from "./setup-error.ts";

const GUARD_KEYS = ["auth", "roles", "scopes", "limits"];

/** Whether an unknown key looks like an attempt to guard something. */
export function isGuardLike(key: string): boolean {
  return /auth|role|scope|limit/i.test(key) || GUARD_KEYS.some((known) => distance(key.toLowerCase(), known) <= 2);
}

function* strayKeys(value: object, known: string[], place: string): Generator<Mistake> {
  for (const key of Object.keys(value).filter((name) => !known.includes(name) && isGuardLike(name))) {
    const suggestion = suggest(key, known);
    const fix = suggestion.startsWith("Did you mean")
      ? suggestion
      : "Write auth and limits in defineApp, and roles and scopes on a tool or a widget.";
    yield { rule: "unknown-key", cause: `"${key}" in ${place} is unknown, and would guard nothing.`, fix };
  }
}

function* authMistakes(auth: unknown): Generator<Mistake> {
  const type = isRecord(auth) ? String(auth.type) : "";
  if (Object.hasOwn(AUTH, type)) return yield* settingMistakes(auth, AUTH[type as keyof typeof AUTH], "auth");
  const fix = 'Give it a type: "token", "oauth" or "custom". To leave the server open, write auth: { type: "none" }.';
  yield unsafe("auth is there, but has no known type.", fix);
}

function* appMistakes(definition: AppDefinition): Generator<Mistake> {
  const { auth, limits, http } = definition;
  yield* strayKeys(definition, APP_KEYS, "defineApp");
  // Also when undefined, as `auth: process.env.X && { … }` is when X was forgotten.
  if ("auth" in definition) yield* authMistakes(auth);
  if (limits !== undefined) yield* settingMistakes(limits, LIMITS, "limits");
  if (http !== undefined) yield* settingMistakes(http, HTTP, "http");
  if (typeof limits?.rate === "object" && limits.rate?.per === "user" && (auth?.type ?? "none") === "none")
    yield unsafe('limits.rate.per is "user", but without auth there are no users.', 'Add auth, or use "address".');
}

function* accessMistakes(value: Access, known: string[], place: string, hasAuth: boolean): Generator<Mistake> {
  yield* strayKeys(value, known, place);
  for (const key of ["roles", "scopes"] as const)
    if (key in value) yield* settingMistakes(value[key], ACCESS[key], `${key} in ${place}`);
  if (isRestricted(value) && !hasAuth)
    yield unsafe("It needs roles or scopes, but the app has no auth to tell who has them.", "Add auth to defineApp.");
}

export function safetyFindings(definition: AppDefinition, widgetFiles: string[]): Finding[] {
  const { name, auth, tools = [], widgets = {} } = definition;
  return [
    ...about("app", name, appMistakes(definition)),
    ...tools.flatMap((tool) =>
      about("tool", tool.name, [
        ...accessMistakes(tool, TOOL_KEYS, "defineTool", !!auth),
        ...strayKeys(tool.annotations ?? {}, [], "annotations"),
      ]),
    ),
    ...Object.entries(widgets).flatMap(([key, options]) => {
      const guardsNothing = isRestricted(options) && !options.html && !widgetFiles.includes(key);
      return about("resource", widgetUri(key), [
        ...accessMistakes(options, WIDGET_KEYS, `widgets.${key}`, !!auth),
        ...(guardsNothing ? [unsafe("Its roles or scopes guard no widget.", suggest(key, widgetFiles))] : []),
      ]);
    }),
  ];
}

export function assertSafe({ definition, widgets }: Runtime): void {
  const findings = definition ? safetyFindings(definition, widgets.names()) : [];
  if (findings.length > 0)
    throw new SetupError(
      `Mend the app's auth or limits:\n${findings.map((one) => `  ${formatFinding(one)}`).join("\n")}`,
    );
}
