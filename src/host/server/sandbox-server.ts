import express from "express";
import { isProfileName, PROFILES } from "../../diagnostics/hosts/profiles.ts";
import { hostDirectives } from "../../diagnostics/hosts/sandbox.ts";
import { CSP_KEYS, cspHeader, isCspSource } from "../../protocol/csp.ts";
import { isLoopback } from "../../protocol/loopback.ts";
import type { ListenOptions } from "../../support/http/listen.ts";
import { type LocalServer, serveAssets, serveLocally } from "../../support/http/serve.ts";

const PAGE = `<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Widget sandbox</title>
<style>html, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0; overflow: hidden }</style>
<body><script src="/sandbox-proxy.js"></script>`;

/** The second origin, where widgets run. It serves the proxy page under a widget's CSP, and holds no data. */
export function startSandboxServer(options: ListenOptions & { allowHosts?: string[] }): Promise<LocalServer> {
  const router = express.Router().use(serveAssets("sandbox-proxy.js", "host-probe.js"));
  router.get("/sandbox", (req, res) => {
    const query = new URL(req.url, "http://sandbox").searchParams;
    const parent = query.get("parent");
    const parentName = isCspSource(parent) && URL.canParse(parent) ? new URL(parent).hostname : undefined;
    if (!parentName || !(isLoopback(parentName) || parentName === req.hostname)) {
      return void res.status(403).type("text").send("Only the workbench can use this page.");
    }
    const csp = query.has("csp") ? Object.fromEntries(CSP_KEYS.map((key) => [key, query.getAll(key)])) : undefined;
    const profile = query.get("profile");
    const directives = hostDirectives(csp, PROFILES[isProfileName(profile) ? profile : "spec"]);
    // This allows nothing more. With a sample, the probe can tell a library's test for eval from a use of it.
    directives["script-src"]?.push("'report-sample'");
    res.set({ "content-security-policy": cspHeader(directives), "cache-control": "no-store" }).send(PAGE);
  });
  return serveLocally(router, options);
}
