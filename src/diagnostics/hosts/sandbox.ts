// What a profile grants a widget's frame.
import type { McpUiResourceCsp, McpUiResourcePermissions } from "@modelcontextprotocol/ext-apps";
import {
  allowsOrigin,
  allowsUrl,
  CSP_KEYS,
  type CspKey,
  cspDirectives,
  cspKeyFor,
  declaredSources,
  isSecureSource,
  type Policy,
  webUrl,
} from "../../protocol/csp.ts";
import { type Feature, PERMISSION_FEATURES } from "./features.ts";
import { type HostProfile, offers } from "./profiles.ts";

const FLAGS = [
  ["forms", "allow-forms"],
  ["popups", "allow-popups"],
  ["dialogs", "allow-modals"],
  ["downloadLinks", "allow-downloads"],
] as const;

const KEY_FEATURES: Partial<Record<CspKey, Feature>> = { frameDomains: "frames", baseUriDomains: "baseUris" };

/** The frame's sandbox attribute. The spec guarantees only the first two flags. */
export function sandboxFlags(profile: HostProfile): string {
  const extras = FLAGS.filter(([feature]) => offers(profile, feature)).map(([, flag]) => flag);
  return ["allow-scripts", "allow-same-origin", ...extras].join(" ");
}

/** The feature that a csp entry needs and this host lacks, if any. The host then drops the entry. */
function missingFeature(key: CspKey, source: string, profile: HostProfile): Feature | undefined {
  const needs = [KEY_FEATURES[key], isSecureSource(source) ? undefined : ("insecureOrigins" as const)];
  return needs.find((feature) => feature && !offers(profile, feature));
}

/** The declared entry that would have allowed a blocked URL, had this host not dropped it. */
export function droppedEntry(
  csp: McpUiResourceCsp | undefined,
  profile: HostProfile,
  directive: string,
  blocked: string,
): { entry: string; lacked: Feature } | undefined {
  const key = cspKeyFor(directive);
  const url = webUrl(blocked);
  if (!key || !url) return undefined;
  // Browsers tell only the origin of a blocked frame.
  const fits = key === "frameDomains" ? allowsOrigin : allowsUrl;
  for (const entry of declaredSources(csp, key)) {
    const lacked = missingFeature(key, entry, profile);
    if (lacked && fits(entry, url)) return { entry, lacked };
  }
  return undefined;
}

/** The part of a widget's declared csp that this host honours. */
export function grantedCsp(csp: McpUiResourceCsp | undefined, profile: HostProfile): McpUiResourceCsp | undefined {
  if (!csp) return undefined;
  const granted = (key: CspKey): string[] =>
    declaredSources(csp, key).filter((source) => !missingFeature(key, source, profile));
  return Object.fromEntries(CSP_KEYS.filter((key) => Array.isArray(csp[key])).map((key) => [key, granted(key)]));
}

/** The spec's policy for a granted csp, with what this host allows every widget. */
export function hostDirectives(csp: McpUiResourceCsp | undefined, profile: HostProfile): Policy {
  const directives = cspDirectives(csp);
  const allow = (directive: string, ...sources: string[]): void => {
    directives[directive] = [...(directives[directive] ?? []), ...sources];
  };
  if (offers(profile, "eval")) allow("script-src", "'unsafe-eval'");
  if (offers(profile, "webAssembly")) allow("script-src", "'wasm-unsafe-eval'");
  if (offers(profile, "blobWorkers"))
    allow("worker-src", "'self'", "blob:", ...declaredSources(csp, "resourceDomains"));
  if (offers(profile, "dataFonts")) allow("font-src", "data:");
  return directives;
}

export function grantedPermissions(
  declared: McpUiResourcePermissions | undefined,
  profile: HostProfile,
): McpUiResourcePermissions | undefined {
  const asked = offers(profile, "undeclaredClipboard") ? { ...declared, clipboardWrite: {} } : declared;
  if (!asked) return undefined;
  const granted = PERMISSION_FEATURES.filter((name) => asked[name] && offers(profile, name));
  return Object.fromEntries(granted.map((name) => [name, {}]));
}
