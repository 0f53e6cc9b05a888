// What our own client accepts in a server, and real hosts don't. These concern only servers that we didn't build.
import type { Mistake } from "../finding.ts";

export const diagnoseServer = {
  noPing: (reason: string) => ({
    rule: "no-ping",
    severity: "warning",
    cause: `The server fails ping, which the 2025 versions of MCP require: ${reason}. Claude was reported to mount no widget from such a server.`,
    fix: "Answer ping with an empty result, {}.",
  }),
  noLegacyVersions: (reason: string) => ({
    rule: "protocol-version",
    cause: `The server speaks MCP 2026-07-28, but fails a client of the 2025 versions: ${reason}. As of August 2026, every known host speaks only those.`,
    fix: "Serve the 2025 versions too, as the official SDKs do by default.",
  }),
  stdoutNoise: (line: string) => ({
    rule: "stdout-noise",
    severity: "warning",
    cause: `The server prints \`${line.slice(0, 80)}\` to stdout, which must carry only MCP. Hosts may show an error or disconnect.`,
    fix: "Print to stderr. If a package manager starts the server, give it --silent.",
  }),
  undeclaredTools: () => ({
    rule: "undeclared-capability",
    cause: "The server has tools, but doesn't declare the tools capability, so hosts never ask for them.",
    fix: "Add tools: {} to the capabilities in its answer to initialize.",
  }),
  undeclaredResources: () => ({
    rule: "undeclared-capability",
    severity: "warning",
    cause: "The server has widgets, but doesn't declare the resources capability, so a host need not read them.",
    fix: "Add resources: {} to the capabilities in its answer to initialize.",
  }),
} satisfies Record<string, (...facts: never[]) => Mistake>;
