import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { HAS_FALLBACK } from "../../client/widget/has-fallback.ts";
import type { Mistake } from "../../rules/finding.ts";
import { type OptionalRequest, REQUEST_FEATURES } from "../../rules/hosts/features.ts";
import type { HostProfile } from "../../rules/hosts/profiles.ts";
import { diagnose } from "../../rules/view-rules.ts";

/** Throws, as the profile's host would, for a request that it lacks. */
export type RequestGate = (method: OptionalRequest, meta?: Record<string, unknown>) => void;

export function createRequestGate(profile: HostProfile, report: (found: Mistake) => void): RequestGate {
  return (method, meta) => {
    const isMistake = !meta?.[HAS_FALLBACK];
    const support = profile.support[REQUEST_FEATURES[method]];
    if (isMistake && support === "not-offered") report(diagnose.unofferedRequest(method, profile.label));
    if (support !== "no") return;
    if (isMistake) report(diagnose.unsupportedRequest(method, profile.label));
    throw new ProtocolError(ProtocolErrorCode.MethodNotFound, `Method not found: ${method}`);
  };
}
