import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { APP_MIME_TYPE, HOST_LIMITS, uncaughtFix } from "../rules/constants.ts";
import { cspFix } from "../rules/csp.ts";
import type { Finding } from "../rules/finding.ts";
import { FEATURES, type Feature, type OptionalRequest, REQUEST_FEATURES } from "../rules/hosts/features.ts";
import { violatedFeature } from "../rules/hosts/sandbox.ts";
import { verdictOn } from "../rules/hosts/verdict.ts";
import { resourceUriOf } from "../rules/tool-rules.ts";
import type { PageReport } from "./probe/watch-page.ts";
import { resultSize } from "./result-size.ts";

/** A finding that is not yet tied to a tool or resource. `detail` is a stack, where there is one. */
export type Diagnosis = Omit<Finding, "subject"> & { detail?: string };
export type Problem = Diagnosis & Pick<Finding, "subject">;
export type Violation = Extract<PageReport, { kind: "csp" }>;

const error = (rule: string, cause: string, fix: string): Diagnosis => ({ rule, severity: "error", cause, fix });
const warning = (rule: string, cause: string, fix: string): Diagnosis => ({ rule, severity: "warning", cause, fix });
const count = (value: number): string => value.toLocaleString("en-US");
const blockedByCsp = ({ blocked, directive }: Violation): string => `The CSP blocked ${blocked} (${directive}).`;

/** Adds how each real host fares, where the trouble is the want of a feature. */
function forWantOf(feature: Feature | undefined, diagnosis: Diagnosis): Diagnosis {
  return feature ? { ...diagnosis, hosts: verdictOn(feature) } : diagnosis;
}

/** How ext-apps itself warns of it. */
const LATE_HANDLER = /^\[ext-apps\] "tool(input|result)" handler registered after connect/;
const CONNECT = "Create an App from ext-apps and call app.connect(). If a script fails before that, fix it first.";
const ASK_FIRST = "Check app.getHostCapabilities() first, and hide or replace what needs it.";
const NATURAL_HEIGHT = "Let the content set the height: remove 100vh and height: 100% from html, body and the root.";

/** What can go wrong while a widget runs, each with its cause and fix. */
export const diagnose = {
  noHandshake: (sentInitialize: boolean) =>
    sentInitialize
      ? error(
          "no-handshake",
          "The widget sent ui/initialize but never ui/notifications/initialized, so hosts keep it hidden.",
          "Use app.connect() from ext-apps, or send that notification once the host has answered.",
        )
      : error("no-handshake", "The widget never connected to the host, so hosts keep it hidden.", CONNECT),
  noSandbox: (origin: string) =>
    error(
      "sandbox-unreachable",
      `The browser could not load the widget's sandbox from ${origin}.`,
      "Widgets run on that second port. In a container or over SSH, forward it too.",
    ),
  unreadableResource: (uri: string, reason: string) =>
    error(
      "unreadable-resource",
      `The widget ${uri} can't be read: ${reason}`,
      "Register an HTML resource under exactly the ui:// URI that the tool's _meta.ui.resourceUri names.",
    ),
  wrongMimeType: (mimeType: string | undefined) =>
    error(
      "mime-type",
      `The widget is served as ${mimeType ?? "no MIME type"}, so hosts show only the tool's text.`,
      `Set mimeType to "${APP_MIME_TYPE}" on the content that resources/read returns.`,
    ),
  relativeUrl: (url: string) =>
    error(
      "relative-url",
      `The widget tried to load "${url}", but in a host no files lie beside it.`,
      "Inline the file, or give its full URL and add the origin to the csp's resourceDomains.",
    ),
  resizeLoop: () =>
    error("resize-loop", "The widget's height follows its frame's, so each resize causes another.", NATURAL_HEIGHT),
  zeroHeight: () =>
    error(
      "zero-height",
      "The widget reports no height, so it is invisible.",
      `Draw something in the normal flow, not only in positioned elements. ${NATURAL_HEIGHT}`,
    ),
  noSize: () =>
    warning(
      "no-size",
      "The widget never reported its size, so hosts will guess its height.",
      "Pass autoResize: true in the App's options (other options alone turn it off), or call app.sendSizeChanged().",
    ),
  lateHandler: () =>
    warning(
      "late-handler",
      "The widget set its handler for the tool's input or result after connect(), when the host may have sent them already.",
      "Set app.ontoolresult and app.ontoolinput before calling app.connect().",
    ),
  earlyRequest: (method: string) =>
    warning(
      "early-request",
      `The widget sent ${method} before its handshake was complete. Hosts may drop that.`,
      "Wait for app.connect() first.",
    ),
  rejectedRequest: (method: string, reason: string) =>
    error(
      "rejected-request",
      `The host rejected ${method}: ${reason}`,
      "Compare the parameters with the types in ext-apps, and check app.getHostCapabilities() before an optional call.",
    ),
  refusedTool: (name: string, exists: boolean) =>
    exists
      ? error(
          "refused-tool",
          `The widget called ${name}, which only the model may call.`,
          `Add "app" to that tool's visibility.`,
        )
      : error("refused-tool", `The widget called ${name}, which the server doesn't list.`, "Check the tool's name."),
  ignoredCsp: (violation: Violation, entry: string, lacked: Feature, host: string) =>
    forWantOf(
      lacked,
      error(
        "csp-violation",
        `${blockedByCsp(violation)} The widget's csp declares ${entry}, but ${host} is reported not to honour that entry.`,
        "Use an https origin and no frame or base tag, or fetch the data through a tool.",
      ),
    ),
  unsupportedRequest: (method: OptionalRequest, host: string) =>
    forWantOf(
      REQUEST_FEATURES[method],
      error("unsupported-feature", `The widget sent ${method}, which ${host} doesn't support.`, ASK_FIRST),
    ),
  unofferedRequest: (method: OptionalRequest, host: string) =>
    forWantOf(
      REQUEST_FEATURES[method],
      warning(
        "unsupported-feature",
        `The widget sent ${method}, which ${host} doesn't offer and may not answer.`,
        ASK_FIRST,
      ),
    ),
  withheldPermission: (permission: Feature, host: string) =>
    forWantOf(
      permission,
      warning(
        "unsupported-feature",
        `The widget asks for ${FEATURES[permission].label}, which ${host} doesn't grant.`,
        "Catch the browser's refusal, and offer another way.",
      ),
    ),
};

const BLOCKED = {
  popup: { feature: "popups", cause: "A link or popup was blocked", fix: "Open it with app.openLink({ url })." },
  form: {
    feature: "forms",
    cause: "A form's submission was blocked, and its submit event never fired",
    fix: 'Handle the click of a type="button" button, and the Enter key, instead of submit.',
  },
  download: {
    feature: "downloadLinks",
    cause: "A download was blocked",
    fix: "Offer the file with app.downloadFile({ contents }).",
  },
  dialog: {
    feature: "dialogs",
    cause: "A browser dialog was blocked",
    fix: "Ask or tell the user inside the widget, for instance in a <dialog>.",
  },
} as const;

export function diagnoseReport(report: PageReport): Diagnosis | undefined {
  switch (report.kind) {
    case "error": {
      const fix = uncaughtFix(report.text) ?? "Fix the code that throws, or catch the error and show it in the widget.";
      return { ...error("uncaught-error", `Uncaught ${report.text}`, fix), detail: report.stack };
    }
    case "csp": {
      const { directive, blocked, stack } = report;
      const violation = error("csp-violation", blockedByCsp(report), cspFix(directive, blocked));
      return forWantOf(violatedFeature(directive, blocked), { ...violation, detail: stack });
    }
    case "blocked": {
      const { feature, cause, fix } = BLOCKED[report.what];
      // Allowing popups doesn't help a link that would replace the widget.
      return forWantOf(
        report.inPlace ? undefined : feature,
        error(`blocked-${report.what}`, `${cause}: ${report.text}.`, fix),
      );
    }
    case "console":
      return LATE_HANDLER.test(report.text) ? diagnose.lateHandler() : undefined;
    case "no-handshake":
      return diagnose.noHandshake(false);
    default:
      return undefined;
  }
}

/** What hosts would stumble over in the result of a call by the model. */
export function diagnoseResult(tool: Tool, result: CallToolResult): Diagnosis[] {
  const found: Diagnosis[] = [];
  const size = resultSize(result);
  const { resultCharacters, safeResultCharacters } = HOST_LIMITS;
  if (size > safeResultCharacters) {
    found.push(
      forWantOf(
        "largeResults",
        (size > resultCharacters ? error : warning)(
          "result-size",
          `The result has ${count(size)} characters. Near ${count(resultCharacters)}, Claude swaps it for a file pointer.`,
          `Stay under ${count(safeResultCharacters)}: return one page, and let the widget fetch more with an app-only tool.`,
        ),
      ),
    );
  }
  if (resourceUriOf(tool) && result.content?.some((block) => block.type === "resource_link")) {
    found.push(
      forWantOf(
        "resourceLinks",
        warning(
          "resource-link",
          "The result holds a resource_link block. claude.ai was reported not to deliver such a result to a widget.",
          "Put the URI in structuredContent or in text.",
        ),
      ),
    );
  }
  return found;
}
