import { PAGE_RULE_IDS } from "./rules/page-rules.ts";

const ids = (text: string): string[] => text.trim().split(/\s+/);

/** Every rule that a report can name. docs/check.md describes each. */
export const RULE_IDS: string[] = [
  // The runtime's validation
  ...ids(`duplicate-name missing-widget uri-scheme uri-template mime-type ui-meta-on-plain-resource csp-on-tool csp-shape
    csp-origin unknown-key unknown-visibility display-mode meta-shape unlistable-tools unsafe-setting missing-text
    unshipped-file
    public-routes`),
  // Protocol
  ...ids(`unreadable-resource missing-annotations tool-name invalid-schema schema-dialect unportable-schema call-failed
    result-size resource-link html-size malformed-domain domain-mismatch argument-name unlisted-schema openai-only insecure-origin
    load-error css-syntax`),
  // Document
  ...ids(
    "undeclared-origin loopback-origin placeholder-left data-font base-tag nested-frame unportable-code viewport-height",
  ),
  // Browser
  ...PAGE_RULE_IDS,
  ...ids(`blank-widget resize-loop no-size early-request rejected-request refused-tool unsupported-feature
    phone-overflow unresponsive-widget`),
  // Directory
  ...ids(`auth tool-name annotations helper-tool height nested-scroll touch-target safe-area background color-scheme
    host-styles contrast accessibility`).map((name) => `directory-${name}`),
  // The check itself
  ...ids("bad-scenario stale-scenario no-browser sandbox-unreachable"),
];
