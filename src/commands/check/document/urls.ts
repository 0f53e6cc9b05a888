import { diagnose } from "../../../host/problems.ts";
import { cspFix } from "../../../rules/csp.ts";
import { verdictOn } from "../../../rules/hosts/verdict.ts";
import { admits, isLoopback } from "../origins.ts";
import type { CheckMistake } from "../report.ts";
import type { Reference } from "./reference.ts";

/** The widget's CSP, by directive. */
export type Policy = Record<string, string[]>;

/** Stands for the host's sandbox, which is on https and holds none of the widget's files. */
const SANDBOX = new URL("https://sandbox.invalid/");

const resolve = (url: string, base: URL): URL | undefined =>
  URL.canParse(url, base.href) ? new URL(url, base) : undefined;
const isAllowed = (policy: Policy, directive: string, url: URL): boolean =>
  Boolean(policy[directive]?.some((source) => admits(source, url)));

/** What relative URLs resolve against, given the href of a `<base>`, and what is wrong with that. */
export function readBase(href: string | undefined, policy: Policy): { base: URL; mistakes: CheckMistake[] } {
  const url = resolve(href ?? "", SANDBOX);
  if (!url || url.origin === SANDBOX.origin) return { base: SANDBOX, mistakes: [] };
  const isDeclared = isAllowed(policy, "base-uri", url);
  const mistake: CheckMistake = {
    rule: "base-tag",
    severity: isDeclared ? "warning" : "error",
    cause: isDeclared
      ? `Some hosts block its <base href="${href}">, though the csp declares it.`
      : `The CSP blocks its <base href="${href}">.`,
    fix: "Remove the tag, and inline the files or give their full URLs.",
    needles: ["<base"],
    confirmedBy: "(base-uri)",
    ...(isDeclared && { hosts: verdictOn("baseUris"), isCertain: true }),
  };
  return { base: isDeclared ? url : SANDBOX, mistakes: [mistake] };
}

/** What keeps a host from loading a URL, if anything does. */
export function urlMistake(reference: Reference, policy: Policy, base: URL): CheckMistake | undefined {
  const { url: written, directive, holder, isCertain } = reference;
  const url = resolve(written, base);
  if (!url || written.startsWith("#")) return undefined;
  const common = { severity: isCertain ? ("error" as const) : ("warning" as const), needles: [written.slice(0, 200)] };
  if (url.protocol === "data:" && directive === "font-src") {
    const cause = "It has a font as a data: URL, which the CSP blocks.";
    const clues = { needles: ["@font-face"], confirmedBy: "data (font-src)" };
    return {
      ...common,
      ...clues,
      rule: "data-font",
      cause,
      fix: cspFix(directive, "data"),
      hosts: verdictOn("dataFonts"),
    };
  }
  if (!/^(http|ws)s?:$/.test(url.protocol)) return undefined;
  if (url.origin === SANDBOX.origin)
    return { ...diagnose.relativeUrl(written), ...common, confirmedBy: `"${written}"` };
  const isDeclared = isAllowed(policy, directive, url);
  if (isDeclared && directive !== "frame-src") return undefined;
  if (isDeclared) {
    const cause = `It embeds ${url.origin} in a frame. Some hosts block frames, even declared ones.`;
    const fix = "Draw the content in the widget, or open it with app.openLink({ url }).";
    const clues = { isCertain, confirmedBy: `blocked ${url.origin}` };
    return { ...common, ...clues, rule: "nested-frame", severity: "warning", cause, fix, hosts: verdictOn("frames") };
  }
  const fix = cspFix(directive, url.href);
  const blocked = { ...common, group: fix + url.origin, confirmedBy: `blocked ${url.origin}` };
  if (!isLoopback(url.hostname)) {
    const cause = `${holder} loads from ${url.origin}, which the widget's csp doesn't allow.`;
    return { ...blocked, rule: "undeclared-origin", cause, fix };
  }
  const cause = `${holder} loads from ${url.origin}, which is each user's own machine.`;
  return {
    ...blocked,
    rule: "loopback-origin",
    cause,
    fix: "Inline the file, serve it from a public origin, or fetch it through a tool.",
  };
}
