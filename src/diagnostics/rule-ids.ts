import { PAGE_RULES } from "./rules/page-rules.ts";
import { READ_RULES } from "./rules/read-rules.ts";
import { RESULT_RULES } from "./rules/result-rules.ts";
import { TOOL_RULES } from "./rules/tool-rules.ts";
import { WIDGET_RULES } from "./rules/widget-rules.ts";

const ids = (text: string): string[] => text.trim().split(/\s+/);

/** Every rule that a report can name. docs/check.md describes each. */
export const RULE_IDS: string[] = [
  // A new rule usually belongs in one of these tables, and then needs no entry below.
  ...Object.keys({ ...TOOL_RULES, ...RESULT_RULES, ...READ_RULES, ...WIDGET_RULES, ...PAGE_RULES }),
  // The rest are reported from within other work. Validating metadata:
  ...ids(`duplicate-name missing-widget uri-scheme uri-template mime-type ui-meta-on-plain-resource csp-on-tool csp-shape
    csp-origin unknown-key unknown-visibility display-mode meta-shape unlistable-tools unsafe-setting missing-text
    unshipped-file public-routes entrypoint`),
  // Loading and calling the app
  ...ids("unreadable-resource call-failed unlisted-schema load-error css-syntax"),
  // A server that we didn't build
  ...ids("no-ping protocol-version undeclared-capability stdout-noise unbuilt-widget stale-build"),
  // Parsing a widget's document
  ...ids("undeclared-origin placeholder-left data-font base-tag nested-frame unportable-code viewport-height"),
  // Showing a widget
  ...ids(`blank-widget resize-loop no-size early-request rejected-request refused-tool unsupported-feature
    phone-overflow needs-storage unresponsive-widget`),
  // --directory
  ...ids(`auth tool-name annotations helper-tool height nested-scroll touch-target safe-area background color-scheme
    host-styles contrast accessibility`).map((name) => `directory-${name}`),
  // The check itself
  ...ids("bad-scenario stale-scenario failed-step no-browser sandbox-unreachable"),
];
