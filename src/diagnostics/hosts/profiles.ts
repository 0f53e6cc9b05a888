import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps";
import { HOST_NAMES, HOSTS, type HostName, type KnownHost } from "./facts.ts";
import { FEATURES, type Feature, type Support } from "./features.ts";
import { SOURCES } from "./sources.ts";

export type ProfileName = "spec" | HostName;

/** How our host imitates a real one. Where that one's behaviour is unknown, it acts as the strict host. */
export interface HostProfile {
  label: string;
  /** The month of the newest source. The strict host has none. */
  asOf?: string;
  support: Record<Feature, Support>;
  displayModes: McpUiDisplayMode[];
  maxHeight?: number;
}

function profileOf({ label, facts, maxHeight }: KnownHost): HostProfile {
  const features = Object.keys(FEATURES) as Feature[];
  const entries = features.map((feature) => [feature, facts[feature]?.value ?? FEATURES[feature].strict]);
  const support = Object.fromEntries(entries) as HostProfile["support"];
  const dates = Object.values(facts).map(({ source }) => SOURCES[source].date);
  const otherModes = (["fullscreen", "pip"] as const).filter((mode) => support[mode] === "yes");
  return {
    label,
    asOf: dates.sort().at(-1),
    support,
    displayModes: ["inline", ...otherModes],
    maxHeight: maxHeight?.value,
  };
}

export const PROFILES = {
  spec: profileOf({ label: "Spec (strict)", facts: {} }),
  ...Object.fromEntries(HOST_NAMES.map((name) => [name, profileOf(HOSTS[name])])),
} as Record<ProfileName, HostProfile>;

export const PROFILE_NAMES = Object.keys(PROFILES) as ProfileName[];

export function isProfileName(name: unknown): name is ProfileName {
  return PROFILE_NAMES.includes(name as ProfileName);
}

/** Whether the host allows a feature and, if it is a request, lists it among its capabilities. */
export function offers(profile: HostProfile, feature: Feature): boolean {
  return profile.support[feature] === "yes";
}
