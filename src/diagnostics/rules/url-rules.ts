// What keeps a widget from loading a URL, whether that is read from its document or seen in the browser.

import { allowsUrl, type CspKey, cspKeyFor, isSecureSource, type Policy, webUrl } from "../../protocol/csp.ts";
import { isOwnMachine } from "../../protocol/loopback.ts";
import type { Mistake } from "../finding.ts";
import type { Feature } from "../hosts/features.ts";
import { verdictOn } from "../hosts/verdict.ts";

/** A URL that a widget's document makes the browser load. */
export interface Reference {
  url: string;
  /** The CSP directive that governs it. */
  directive: `${"script" | "style" | "img" | "media" | "font" | "frame" | "object" | "connect"}-src`;
  /** What refers to it, as messages name it, such as "<img src>". */
  referrer: string;
  /** False where it may never be loaded: in a CSS rule that nothing matches, a template, or code that never runs. */
  isCertain: boolean;
}

/** Stands for the host's sandbox, which is on https and holds none of the widget's files. */
const SANDBOX = new URL("https://sandbox.invalid/");

const resolve = (url: string, base: URL): URL | undefined =>
  URL.canParse(url, base.href) ? new URL(url, base) : undefined;
const isAllowed = (policy: Policy, directive: string, url: URL): boolean =>
  Boolean(policy[directive]?.some((source) => allowsUrl(source, url)));

/** The same for all the loads that one entry of a csp would allow. */
function cspFailureKey(directive: string, blocked: string): string {
  const origin = webUrl(blocked)?.origin;
  return origin ? `${cspKeyFor(directive) ?? directive} ${origin}` : `${directive} ${blocked}`;
}

/** Hosts drop some entries, so adding those would only lead to the next finding. */
function originFix(key: CspKey, { origin, hostname }: URL): string {
  if (isOwnMachine(hostname)) {
    const first = key === "resourceDomains" ? "Inline the file, or fetch it" : "Fetch it";
    return `${first} through a tool. Or serve it from a public https origin, and add that to the csp's ${key}.`;
  }
  const secure = isSecureSource(origin) ? origin : origin.replace(":", "s:");
  const entry = `${key}: [${JSON.stringify(secure)}]`;
  if (key === "frameDomains")
    return `Open it with app.openLink({ url }). Or, for the hosts that allow frames, add to the widget's csp: ${entry}`;
  return `${secure === origin ? "Add" : `Load it from ${secure}, and add`} to the widget's csp: ${entry}`;
}

/** The csp entry to add, or what to do when no entry can allow it. */
function cspFix(directive: string, blocked: string): string {
  const key = cspKeyFor(directive);
  const url = webUrl(blocked);
  if (key && url) return originFix(key, url);
  if (blocked === "eval")
    return "No csp entry allows eval or new Function. Use a build of the library that avoids them.";
  if (blocked === "wasm-eval") return "No csp entry allows WebAssembly. Run that work in a tool on the server.";
  if (directive.startsWith("font"))
    return "No csp entry allows data: fonts. Declare the font in a stylesheet that mcp-app compiles, make a FontFace from its bytes, or use a font URL in resourceDomains.";
  if (directive.startsWith("worker"))
    return "No csp entry allows workers. Run that code in the page, or in a tool on the server.";
  if (blocked.startsWith("blob")) return "No csp entry allows blob: URLs. Use a data: URL.";
  return `No csp entry allows this (${directive}). Inline it, or fetch it through a tool.`;
}

/** The feature that would have allowed a blocked load, if hosts differ in it. */
function violatedFeature(directive: string, blocked: string): Feature | undefined {
  if (blocked === "eval") return "eval";
  if (blocked === "wasm-eval") return "webAssembly";
  if (directive === "worker-src" && blocked.startsWith("blob")) return "blobWorkers";
  if (directive === "font-src" && blocked.startsWith("data")) return "dataFonts";
  return undefined;
}

/** `blocked` is the browser's word for it: a URL, a scheme, "eval" or the like. */
export function cspViolation(directive: string, blocked: string): Mistake {
  const feature = violatedFeature(directive, blocked);
  const url = webUrl(blocked);
  // Code may try these, and fall back. If it doesn't, what it throws or fails to draw is the error.
  const mayFallBack = feature !== undefined && feature !== "dataFonts";
  return {
    rule: "csp-violation",
    ...(mayFallBack && { severity: "warning" }),
    cause: `The CSP blocked ${blocked} (${directive}).`,
    fix: cspFix(directive, blocked) + (mayFallBack ? " If the widget falls back, it needs no change." : ""),
    ...(feature && { hosts: verdictOn(feature) }),
    sourceText: url ? [blocked, url.host] : [],
    failureKey: cspFailureKey(directive, blocked),
    group: cspFailureKey(directive, blocked),
  };
}

export function relativeUrl(url: string): Mistake {
  return {
    rule: "relative-url",
    cause: `The widget tried to load "${url}", but in a host no files lie beside it.`,
    fix: "Inline the file, or give its full URL and add the origin to the csp's resourceDomains.",
    sourceText: [url],
    failureKey: `relative ${url}`,
  };
}

/** What relative URLs resolve against, given the href of a `<base>`, and what is wrong with that. */
export function readBase(href: string | undefined, policy: Policy): { base: URL; mistakes: Mistake[] } {
  const url = resolve(href ?? "", SANDBOX);
  if (!url || url.origin === SANDBOX.origin) return { base: SANDBOX, mistakes: [] };
  const isDeclared = isAllowed(policy, "base-uri", url);
  const mistake: Mistake = {
    rule: "base-tag",
    severity: isDeclared ? "warning" : "error",
    cause: isDeclared
      ? `Some hosts block its <base href="${href}">, though the csp declares it.`
      : `The CSP blocks its <base href="${href}">.`,
    fix: "Remove the tag, and inline the files or give their full URLs.",
    sourceText: ["<base"],
    predictsFailure: cspFailureKey("base-uri", url.href),
    ...(isDeclared && { hosts: verdictOn("baseUris"), isCertain: true }),
  };
  return { base: isDeclared ? url : SANDBOX, mistakes: [mistake] };
}

function dataFont(): Mistake {
  const { fix, hosts, failureKey } = cspViolation("font-src", "data");
  const cause = "It has a font as a data: URL, which the CSP blocks.";
  return { rule: "data-font", cause, fix, hosts, sourceText: ["@font-face"], predictsFailure: failureKey };
}

function nestedFrame({ origin }: URL, { isCertain }: Reference): Mistake {
  return {
    rule: "nested-frame",
    severity: "warning",
    cause: `It embeds ${origin} in a frame. Some hosts block frames, even declared ones.`,
    fix: "Draw the content in the widget, or open it with app.openLink({ url }).",
    hosts: verdictOn("frames"),
    isCertain,
    predictsFailure: cspFailureKey("frame-src", origin),
  };
}

function undeclaredOrigin({ origin, hostname }: URL, { directive, referrer }: Reference): Mistake {
  const { fix, failureKey } = cspViolation(directive, origin);
  const isLocal = isOwnMachine(hostname);
  return {
    rule: isLocal ? "loopback-origin" : "undeclared-origin",
    cause: `${referrer} loads from ${origin}, which ${isLocal ? "is each user's own machine" : "the widget's csp doesn't allow"}.`,
    fix,
    group: failureKey,
    predictsFailure: failureKey,
  };
}

function loadMistake(url: URL, reference: Reference, policy: Policy): Mistake | undefined {
  const { directive } = reference;
  if (url.protocol === "data:" && directive === "font-src") return dataFont();
  if (!webUrl(url.href)) return undefined;
  if (url.origin === SANDBOX.origin) {
    const { failureKey, ...mistake } = relativeUrl(reference.url);
    // A library's stylesheet may name dozens of files that the widget never uses.
    const cause = `The widget refers to "${reference.url}", and maybe to more such files. In a host none lie beside it.`;
    return { ...mistake, predictsFailure: failureKey, ...(!reference.isCertain && { cause, group: "unused" }) };
  }
  if (!isAllowed(policy, directive, url)) return undeclaredOrigin(url, reference);
  return directive === "frame-src" ? nestedFrame(url, reference) : undefined;
}

/** What will keep a host from loading a URL of the document, if anything will. */
export function urlMistake(reference: Reference, policy: Policy, base: URL): Mistake | undefined {
  const url = reference.url.startsWith("#") ? undefined : resolve(reference.url, base);
  const mistake = url && loadMistake(url, reference, policy);
  return mistake && { severity: reference.isCertain ? "error" : "warning", sourceText: [reference.url], ...mistake };
}
