import { APP_MIME_TYPE } from "../../protocol/constants.ts";
import { CSP_KEYS, isCspSource } from "../../protocol/csp.ts";
import type { Mistake } from "../finding.ts";
import { isRecord, unknownKeys, unknownValues, wrongShape } from "../shape.ts";

export const RESOURCE_UI_KEYS = [
  "csp",
  "permissions",
  "domain",
  "prefersBorder",
  "availableDisplayModes",
  "preferredDisplayMode",
] as const;
const PERMISSIONS = ["camera", "microphone", "geolocation", "clipboardWrite"];
const DISPLAY_MODES = ["inline", "fullscreen", "pip"];

/** An entry of `resources/list`, or a content item of `resources/read`. */
export interface WireResource {
  uri: string;
  mimeType?: string;
  _meta?: Record<string, unknown>;
}

function originFix(entry: unknown): string {
  const text = String(entry)
    .trim()
    .replace(/[?#].*/, "");
  const guess = [text, `https://${text.replace(/^\/\//, "")}`].find(isCspSource);
  return guess
    ? `Did you mean "${guess}"?`
    : 'Give one origin an entry, such as "https://api.example.com" or "https://*.example.com".';
}

function* cspMistakes(csp: unknown): Generator<Mistake> {
  if (!isRecord(csp))
    return yield wrongShape("csp", csp, '{ connectDomains: ["https://api.example.com"] }', "csp-shape");
  yield* unknownKeys(csp, CSP_KEYS, "csp");
  for (const key of CSP_KEYS) {
    const entries = csp[key] ?? [];
    if (!Array.isArray(entries)) {
      yield wrongShape(`csp.${key}`, entries, 'a list, such as ["https://api.example.com"]', "csp-shape");
      continue;
    }
    for (const entry of entries.filter((candidate) => !isCspSource(candidate))) {
      yield {
        rule: "csp-origin",
        cause: `${JSON.stringify(entry)} in csp.${key} is not an origin.`,
        fix: originFix(entry),
        sourceText: [String(entry)],
      };
    }
  }
}

function* permissionMistakes(permissions: unknown): Generator<Mistake> {
  if (!isRecord(permissions)) return yield wrongShape("permissions", permissions, "{ camera: {} }");
  yield* unknownKeys(permissions, PERMISSIONS, "permissions");
  for (const [key, value] of Object.entries(permissions)) {
    if (value !== undefined && !isRecord(value)) yield wrongShape(`permissions.${key}`, value, `${key}: {}`);
  }
}

function* uiMistakes(ui: unknown): Generator<Mistake> {
  if (!isRecord(ui)) return yield wrongShape("_meta.ui", ui, "an object");
  yield* unknownKeys(ui, RESOURCE_UI_KEYS, "_meta.ui");
  const { csp, permissions, domain, prefersBorder, availableDisplayModes, preferredDisplayMode } = ui;
  if (csp !== undefined) yield* cspMistakes(csp);
  if (permissions !== undefined) yield* permissionMistakes(permissions);
  if (domain !== undefined && typeof domain !== "string") yield wrongShape("domain", domain, "a string");
  if (prefersBorder !== undefined && typeof prefersBorder !== "boolean")
    yield wrongShape("prefersBorder", prefersBorder, "true or false");
  if (availableDisplayModes !== undefined)
    yield* unknownValues("display-mode", "availableDisplayModes", availableDisplayModes, DISPLAY_MODES);
  if (preferredDisplayMode !== undefined)
    yield* unknownValues("display-mode", "preferredDisplayMode", [preferredDisplayMode], DISPLAY_MODES);
}

export function* misplacedKeys(meta: Record<string, unknown>, keys: readonly string[]): Generator<Mistake> {
  const ui = isRecord(meta.ui) ? meta.ui : {};
  for (const key of keys.filter((name) => name in meta && !(name in ui))) {
    yield {
      rule: "unknown-key",
      cause: `Hosts ignore "${key}" directly under _meta.`,
      fix: `Did you mean _meta.ui.${key}?`,
      sourceText: [key],
    };
  }
}

export function* resourceMistakes({ uri, mimeType, _meta = {} }: WireResource): Generator<Mistake> {
  if (!uri.startsWith("ui://")) {
    if (mimeType === APP_MIME_TYPE) {
      yield {
        rule: "uri-scheme",
        cause: "Hosts show a widget only from a ui:// URI.",
        fix: `Did you mean "${asUiUri(uri)}"?`,
      };
    } else if (_meta.ui !== undefined) {
      const fix = `Remove _meta.ui, or give the resource a ui:// URI and the MIME type ${APP_MIME_TYPE}.`;
      yield {
        rule: "ui-meta-on-plain-resource",
        cause: "It has UI metadata but is not a widget, so hosts ignore that.",
        fix,
      };
    }
    return;
  }
  if (mimeType !== undefined && mimeType !== APP_MIME_TYPE) {
    yield {
      rule: "mime-type",
      cause: `Hosts show no widget of the MIME type "${mimeType}".`,
      fix: `Did you mean "${APP_MIME_TYPE}"?`,
      sourceText: [mimeType],
    };
  }
  yield* misplacedKeys(_meta, ["csp", "permissions", "prefersBorder"]);
  if (_meta.ui !== undefined) yield* uiMistakes(_meta.ui);
}

export function asUiUri(uri: string): string {
  return `ui://${uri.replace(/^[a-z][\w+.-]*:\/*|^[./]+/i, "")}`;
}

/** Links a widget that doesn't exist to the failure to read it. */
export function readFailureKey(uri: string): string {
  return `read ${uri}`;
}
