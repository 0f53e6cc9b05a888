// What keeps a host from finding and reading a widget.
import { FLAT_URI_KEY } from "../../protocol/constants.ts";
import { applyRules, type Mistake, type RuleTable } from "../finding.ts";
import { verdictOn } from "../hosts/verdict.ts";
import { resourceUriOf, type WireTool } from "../metadata/tool.ts";
import { isRecord, parseJson } from "../shape.ts";

/** A server's answer to `resources/read` of a widget. */
export interface WidgetRead {
  html: string;
  /** How many items `contents` has. */
  itemCount: number;
  /** The `_meta.ui` of the widget's listing, if its content has none. */
  listedMeta?: unknown;
}

const MAX_QUOTE_LENGTH = 60;

export function flatUriMistakes({ _meta }: Pick<WireTool, "_meta">): Mistake[] {
  const uri = _meta?.[FLAT_URI_KEY];
  if (typeof uri !== "string" || resourceUriOf({ _meta: { ui: _meta?.ui } }) !== undefined) return [];
  return [
    {
      rule: "flat-uri-key",
      severity: "warning",
      cause: `It lacks _meta.ui.resourceUri. A host that ignores the deprecated key "${FLAT_URI_KEY}" shows no widget.`,
      fix: `Add "ui": { "resourceUri": "${uri}" } to its _meta, and keep the old key for older hosts.`,
      hosts: verdictOn("flatUriKey"),
      isCertain: true,
      sourceText: [FLAT_URI_KEY],
    },
  ];
}

/** Whether a page is something else, such as JSON, a file's path or the `repr` of Python's bytes. */
export function isNotHtml(text: string): boolean {
  return !/<[a-z!]/i.test(text) || /^b(['"]).*\1$/.test(text) || parseJson(text) !== undefined;
}

/** Check, dev and our host apply these to what the server returns. To add a rule, add an entry: its key is the rule's id. */
export const READ_RULES: RuleTable<[read: WidgetRead]> = {
  *"not-html"({ html }) {
    if (!isNotHtml(html)) return;
    const json = parseJson(html);
    const text = html.trim();
    const quoted = text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text;
    const isEnvelope = isRecord(json) && "contents" in json;
    yield {
      cause: isEnvelope
        ? 'The server returns JSON with a "contents" key in place of the HTML, and hosts show that as the page.'
        : `The server returns ${text ? `\`${quoted}\`` : "an empty text"} in place of the HTML.`,
      fix: isEnvelope
        ? "Return only the HTML string. Your SDK puts it in contents."
        : "Return the text of the built HTML file, as a plain string.",
      inSettings: true,
    };
  },
  *"extra-contents"({ itemCount }) {
    if (itemCount === 1) return;
    yield {
      severity: "warning",
      cause: `Its read returns ${itemCount} contents. VS Code takes the first, and hosts built on mcp-ui refuse them all.`,
      fix: "Return one item. Inline the widget's other files in it.",
      inSettings: true,
    };
  },
  *"listed-settings"({ listedMeta }) {
    const keys = isRecord(listedMeta) ? ["csp", "permissions"].filter((key) => listedMeta[key] !== undefined) : [];
    if (keys.length === 0) return;
    yield {
      severity: "warning",
      cause: `Only resources/list has its ${keys.join(" and ")}, and not every host looks there.`,
      fix: "Put the same _meta.ui on the content that resources/read returns.",
      hosts: verdictOn("listedSettings"),
      isCertain: true,
      sourceText: keys,
      inSettings: true,
    };
  },
};

export function diagnoseRead(read: WidgetRead): Mistake[] {
  return applyRules(READ_RULES, read);
}
