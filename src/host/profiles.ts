import type { McpUiDisplayMode, McpUiResourceCsp } from "@modelcontextprotocol/ext-apps";
import { CSP_KEYS, isCspSource } from "../spec/csp.ts";
import type { Fault } from "./faults.ts";

/** An approximation of a host, from its documentation and public reports. No commercial host was run to make one. */
export interface HostProfile {
  label: string;
  /** The month of the newest source. */
  asOf: string;
  summary: string;
  displayModes: McpUiDisplayMode[];
  /** Inline widgets are cut off at this height. */
  maxHeight?: number;
  ignoredCspKeys: (typeof CSP_KEYS)[number][];
  /** Whether csp entries with http: or ws: are dropped. */
  secureOriginsOnly: boolean;
  modelSeesStructuredContent: boolean;
  faults: Fault[];
}

const strict = { ignoredCspKeys: [], secureOriginsOnly: false, modelSeesStructuredContent: false, faults: [] };

const profiles = {
  spec: {
    ...strict,
    label: "Spec (strict)",
    asOf: "2026-12",
    summary: "The smallest sandbox and the tightest CSP that the MCP Apps spec allows, with every display mode.",
    displayModes: ["inline", "fullscreen", "pip"],
  },
  claude: {
    ...strict,
    label: "Claude",
    asOf: "2026-09",
    summary:
      "No picture-in-picture, frames, base URIs or http: origins. Large results are replaced. Inline widgets get the 500 px that its directory allows.",
    displayModes: ["inline", "fullscreen"],
    maxHeight: 500,
    ignoredCspKeys: ["frameDomains", "baseUriDomains"],
    secureOriginsOnly: true,
    faults: ["cap-result"],
  },
  chatgpt: {
    ...strict,
    label: "ChatGPT",
    asOf: "2026-09",
    summary: "Every display mode, and no base URIs. The model also reads structuredContent.",
    displayModes: ["inline", "fullscreen", "pip"],
    ignoredCspKeys: ["baseUriDomains"],
    modelSeesStructuredContent: true,
  },
  vscode: {
    ...strict,
    label: "VS Code",
    asOf: "2026-01",
    summary: "Inline only. A widget can get its result more than once.",
    displayModes: ["inline"],
    faults: ["duplicate-result"],
  },
} satisfies Record<string, HostProfile>;

export type ProfileName = keyof typeof profiles;
export const PROFILES: Record<ProfileName, HostProfile> = profiles;

/** The part of a widget's declared csp that this host honours. */
export function grantedCsp(csp: McpUiResourceCsp | undefined, profile: HostProfile): McpUiResourceCsp | undefined {
  if (!csp) return undefined;
  const isGranted = (source: string): boolean =>
    isCspSource(source) && (!profile.secureOriginsOnly || /^(https|wss):/i.test(source));
  const keys = CSP_KEYS.filter((key) => Array.isArray(csp[key]) && !profile.ignoredCspKeys.includes(key));
  return Object.fromEntries(keys.map((key) => [key, csp[key]?.filter(isGranted)]));
}
