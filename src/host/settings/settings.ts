import {
  type HostProfile,
  offers,
  PROFILE_NAMES,
  PROFILES,
  type ProfileName,
} from "../../diagnostics/hosts/profiles.ts";
import { FAULT_SUPPORT, FAULTS, type Fault } from "./faults.ts";

const insets = (top: number, bottom: number) => ({ top, right: 0, bottom, left: 0 });

export const DEVICES = {
  phone: { label: "Phone", width: 390, height: 844, touch: true, safeAreaInsets: insets(47, 34) },
  tablet: { label: "Tablet", width: 820, height: 1180, touch: true, safeAreaInsets: insets(24, 20) },
  desktop: { label: "Desktop", width: 1280, height: 800, touch: false, safeAreaInsets: insets(0, 0) },
} as const;

export type DeviceName = keyof typeof DEVICES;

/** How the host presents itself to widgets. */
export interface HostSettings {
  theme: "light" | "dark";
  device: DeviceName;
  locale: string;
  timeZone: string;
  profile: ProfileName;
  /** In addition to the profile's own. */
  faults: Fault[];
}

export const DEFAULT_SETTINGS: HostSettings = {
  theme: "light",
  device: "desktop",
  locale: "en-US",
  timeZone: "UTC",
  profile: "spec",
  faults: [],
};

/** The faults that are part of a profile. */
export function profileFaults(profile: ProfileName): Fault[] {
  return offers(PROFILES[profile], "largeResults") ? [] : ["cap-result"];
}

export function activeFaults({ profile, faults }: Pick<HostSettings, "profile" | "faults">): Fault[] {
  return [...new Set([...profileFaults(profile), ...faults])];
}

/** The profile, less what the chosen faults take away. */
export function activeProfile({ profile, faults }: Pick<HostSettings, "profile" | "faults">): HostProfile {
  const changes = Object.entries(FAULT_SUPPORT).filter(([fault]) => faults.includes(fault as Fault));
  const { support, ...rest } = PROFILES[profile];
  return { ...rest, support: Object.assign({}, support, ...changes.map(([, change]) => change)) };
}

const CHOICES: Record<Exclude<keyof HostSettings, "locale" | "timeZone">, string[]> = {
  theme: ["light", "dark"],
  device: Object.keys(DEVICES),
  profile: PROFILE_NAMES,
  faults: Object.keys(FAULTS),
};

function isAccepted(locale: string, timeZone?: string): boolean {
  try {
    new Intl.DateTimeFormat(locale, { timeZone });
    return true;
  } catch {
    return false;
  }
}

/** Intl takes any word of five to eight letters for a language, though no language has such a code. */
function isLocale(text: string): boolean {
  return /^[a-z]{2,3}(-|$)/i.test(text) && isAccepted(text);
}

/** Why a value can't be used for a setting, or nothing if it can. */
export function settingError(name: keyof HostSettings, value: unknown): string | undefined {
  if (name === "locale") return isLocale(`${value}`) ? undefined : `"${value}" is not a locale. Write it like de-DE.`;
  if (name === "timeZone") {
    return isAccepted("en", `${value}`) ? undefined : `"${value}" is not a time zone. Write it like Asia/Tokyo.`;
  }
  const unknown = [value].flat().find((entry) => !CHOICES[name].includes(entry as string));
  if (unknown === undefined) return undefined;
  return `There is no ${name === "faults" ? "fault" : name} "${unknown}". Choose from: ${CHOICES[name].join(", ")}.`;
}
