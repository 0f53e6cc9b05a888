import type { McpUiResourceMeta } from "@modelcontextprotocol/ext-apps";
import { HOST_LIMITS } from "../../protocol/constants.ts";
import { CSP_KEYS, isCspSource, isSecureSource, parseCspSource } from "../../protocol/csp.ts";
import { isOwnMachine } from "../../protocol/loopback.ts";
import { FILES_FOLDER } from "../../protocol/served-files.ts";
import type { Mistake } from "../finding.ts";

export interface Widget {
  uri: string;
  html: string;
  meta: McpUiResourceMeta;
  /** Whether `mcp-app dev` served it, with its libraries as they are in development. */
  isLive: boolean;
}

/** The URL that users connect to, and how Claude derives a widget's domain from one. */
interface Endpoint {
  url: string;
  claudeDomain(url: string): string;
}

const CLAUDE_SUFFIX = ".claudemcpcontent.com";
const HOST_OR_ORIGIN = /^(https:\/\/)?([a-z\d]([a-z\d-]*[a-z\d])?\.)+[a-z][a-z\d-]*(:\d+)?$/i;

function* domainMistakes(domain: string, endpoint?: Endpoint): Generator<Mistake> {
  const sourceText = [domain, "domain"];
  const isForClaude = domain.includes(CLAUDE_SUFFIX);
  if (!(isForClaude ? /^[a-f\d]{32}\.claudemcpcontent\.com$/ : HOST_OR_ORIGIN).test(domain)) {
    const fix = `Leave it out. Or give, for Claude, 32 hex digits and ${CLAUDE_SUFFIX}; for ChatGPT, an https origin.`;
    return yield { rule: "malformed-domain", cause: `No host accepts "${domain}" as ui.domain.`, fix, sourceText };
  }
  const mismatch = { rule: "domain-mismatch", severity: "warning", sourceText } as const;
  if (!isForClaude) {
    const fix = 'Leave it out, and give ChatGPT its domain as _meta["openai/widgetDomain"].';
    return yield { ...mismatch, cause: `Claude refuses a widget whose ui.domain is "${domain}".`, fix };
  }
  if (!endpoint) return;
  const { url, claudeDomain } = endpoint;
  if (domain === claudeDomain(url)) return;
  const twin = url.endsWith("/") ? url.slice(0, -1) : `${url}/`;
  const isForTwin = domain === claudeDomain(twin);
  // A local address is not the one that users will connect to.
  if (!isForTwin && isOwnMachine(new URL(url).hostname)) return;
  yield {
    ...mismatch,
    cause: `Its ui.domain belongs to ${isForTwin ? "this URL with the last slash changed" : "another URL"}, and Claude compares it with the connector's URL exactly as typed.`,
    fix: `For this URL it is "${claudeDomain(url)}".`,
  };
}

function* sourceMistakes(source: string, key: string): Generator<Mistake> {
  const common = { severity: "warning" as const, sourceText: [source] };
  const { host, path } = parseCspSource(source);
  if (isOwnMachine(host)) {
    // Dev's own entry, in the place of the public URL.
    if (path === `/${FILES_FOLDER}/`) return;
    const cause = `csp.${key} has ${source}, which is each user's own machine. Claude withholds access to it.`;
    yield { ...common, rule: "loopback-origin", cause, fix: "Use a public https origin, or fetch through a tool." };
  } else if (!isSecureSource(source)) {
    const cause = `csp.${key} has ${source}. Hosts on https can't load from it, and Claude drops the entry.`;
    yield { ...common, rule: "insecure-origin", cause, fix: `Use ${source.replace(":", "s:")}.` };
  }
}

function* sizeMistakes(html: string): Generator<Mistake> {
  const bytes = Buffer.byteLength(html);
  if (bytes <= HOST_LIMITS.smallestHtmlBytes) return;
  const isRefused = bytes > HOST_LIMITS.htmlBytes;
  yield {
    rule: "html-size",
    severity: isRefused ? "error" : "warning",
    cause: `The widget is ${(bytes / 1e6).toFixed(2)} MB. ${isRefused ? "Claude refuses one over 5 MB" : "Qwen Code refuses one over 1 MiB"}.`,
    fix: "Set publicUrl in mcp-app.config.ts to have files over 500 kB served. Or shrink its images and libraries, load them from an origin in resourceDomains, or fetch data with an app-only tool.",
  };
}

export function* widgetMistakes({ html, meta, isLive }: Widget, endpoint?: Endpoint): Generator<Mistake> {
  if (!isLive) yield* sizeMistakes(html);
  if (typeof meta.domain === "string") yield* domainMistakes(meta.domain, endpoint);
  for (const key of CSP_KEYS) {
    for (const source of [meta.csp?.[key]].flat().filter(isCspSource)) yield* sourceMistakes(source, key);
  }
}
