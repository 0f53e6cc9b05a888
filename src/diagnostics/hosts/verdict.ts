import { HOST_NAMES, HOSTS, type HostName } from "./facts.ts";
import type { Feature, Support } from "./features.ts";
import type { ProfileName } from "./profiles.ts";

/** Which real hosts support something. Each host is in exactly one list. */
export type HostVerdict = Record<"works" | "blocked" | "notOffered" | "unknown", HostName[]>;

const OUTCOMES: Record<Support, keyof HostVerdict> = {
  yes: "works",
  unannounced: "works",
  no: "blocked",
  "not-offered": "notOffered",
};

const WORDS: Record<keyof HostVerdict, string> = {
  works: "works",
  blocked: "blocked",
  notOffered: "not offered",
  unknown: "unknown",
};

export function verdictOn(feature: Feature): HostVerdict {
  const verdict: HostVerdict = { works: [], blocked: [], notOffered: [], unknown: [] };
  for (const name of HOST_NAMES) {
    const fact = HOSTS[name].facts[feature];
    verdict[fact ? OUTCOMES[fact.value] : "unknown"].push(name);
  }
  return verdict;
}

export function listed(words: string[]): string {
  return new Intl.ListFormat("en-GB").format(words);
}

/** Such as "works in Claude; blocked in VS Code and Cursor; unknown in Goose". */
export function describeVerdict(verdict: HostVerdict): string {
  return (Object.keys(WORDS) as (keyof HostVerdict)[])
    .filter((outcome) => verdict[outcome].length > 0)
    .map((outcome) => `${WORDS[outcome]} in ${listed(verdict[outcome].map((name) => HOSTS[name].label))}`)
    .join("; ");
}

/** Whether a finding's verdict says this of the profile's host. It says nothing of the strict one. */
export function isKnownAs(outcome: keyof HostVerdict, profile: ProfileName, verdict?: HostVerdict): boolean {
  return profile !== "spec" && verdict !== undefined && verdict[outcome].includes(profile);
}
