import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import type { Mistake } from "../../../diagnostics/finding.ts";
import { type OptionalRequest, REQUEST_FEATURES } from "../../../diagnostics/hosts/features.ts";
import { diagnose } from "../../../diagnostics/rules/view-rules.ts";
import { HAS_FALLBACK } from "../../../widget/core/has-fallback.ts";
import { FAULT_SUPPORT } from "../../settings/faults.ts";
import { activeProfile, type HostSettings } from "../../settings/settings.ts";

/** Throws, as the profile's host would, for a request that it lacks. */
export type RequestGate = (method: OptionalRequest, meta?: Record<string, unknown>) => void;

export function createRequestGate(
  settings: Pick<HostSettings, "profile" | "faults">,
  report: (found: Mistake) => void,
): RequestGate {
  const profile = activeProfile(settings);
  return (method, meta) => {
    const isMistake = !meta?.[HAS_FALLBACK];
    const feature = REQUEST_FEATURES[method];
    const support = profile.support[feature];
    if (isMistake && support === "not-offered") report(diagnose.unofferedRequest(method, profile.label));
    if (support !== "no") return;
    const fault = settings.faults.find((name) => FAULT_SUPPORT[name]?.[feature] === "no");
    if (isMistake)
      report(fault ? diagnose.refusedByFault(method, fault) : diagnose.unsupportedRequest(method, profile.label));
    throw new ProtocolError(ProtocolErrorCode.MethodNotFound, `Method not found: ${method}`);
  };
}
