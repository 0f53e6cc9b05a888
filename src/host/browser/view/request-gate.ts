import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import type { Mistake } from "../../../diagnostics/finding.ts";
import { type OptionalRequest, REQUEST_FEATURES } from "../../../diagnostics/hosts/features.ts";
import type { HostProfile } from "../../../diagnostics/hosts/profiles.ts";
import { diagnose } from "../../../diagnostics/rules/view-rules.ts";
import { HAS_FALLBACK } from "../../../widget/core/has-fallback.ts";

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
