import { FEATURES, type Feature, type Support } from "../../../diagnostics/hosts/features.ts";
import type { HostProfile } from "../../../diagnostics/hosts/profiles.ts";
import { listed } from "../../../diagnostics/hosts/verdict.ts";
import { monthName } from "../format.ts";

const OPENINGS: [Support, string][] = [
  ["yes", "Adds"],
  ["no", "Lacks"],
  ["not-offered", "Doesn't offer"],
];

/** How a profile differs from the strict host. */
export function describeProfile({ label, asOf, support, maxHeight }: HostProfile): string {
  if (!asOf) return "";
  const features = Object.keys(FEATURES) as Feature[];
  const differing = features.filter((feature) => support[feature] !== FEATURES[feature].strict);
  const differences = OPENINGS.flatMap(([value, opening]) => {
    const labels = differing.filter((feature) => support[feature] === value).map((feature) => FEATURES[feature].label);
    return labels.length > 0 ? `${opening} ${listed(labels)}.` : [];
  });
  return [
    `An approximation of ${label}, as of ${monthName(asOf)}.`,
    ...differences,
    ...(maxHeight ? [`Inline widgets get ${maxHeight} px.`] : []),
    "What is unknown is as in the strict host.",
  ].join(" ");
}
