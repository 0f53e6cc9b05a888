import { copyFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect } from "vitest";
import { mcpApp, start, startBuilt } from "../../support/process.js";
import { linkPackages, scratchFolder } from "../../support/project.js";

const workerd = createRequire(import.meta.url)("workerd");

/** Builds the fetch target, and gives a folder that holds nothing else. */
export async function buildFetch(project) {
  const { code, output } = await mcpApp(["build", "--target", "fetch"], { cwd: project.root });
  expect(code, output).toBe(0);
  const folder = scratchFolder();
  copyFileSync(project.path("dist/server.mjs"), join(folder, "server.mjs"));
  return folder;
}

/** Cloudflare's runtime, by default without Node's modules. The worker can reach nothing but loopback. */
export async function startWorkerd(folder, env = {}, flags = []) {
  const bindings = Object.entries(env).map(([name, value]) => `(name = "${name}", text = ${JSON.stringify(value)})`);
  writeFileSync(
    join(folder, "config.capnp"),
    `using Workerd = import "/workerd/workerd.capnp";
     const config :Workerd.Config = (
       services = [
         (name = "main", worker = (
           modules = [(name = "server.mjs", esModule = embed "server.mjs")],
           compatibilityDate = "2025-06-01", compatibilityFlags = ${JSON.stringify(flags)}, bindings = [${bindings}])),
         (name = "internet", network = (allow = ["local"])),
       ],
       sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
     );`,
  );
  const started = start(workerd.default, ["serve", "config.capnp", "--control-fd=1"], { cwd: folder });
  const [, port] = await started.waitFor(/"port":(\d+)/);
  return Object.assign(started, { origin: `http://127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/mcp` });
}

const HOST_APPS = {
  express: `import express from "express";
    const app = express().use(express.json());
    app.get("/", (_req, res) => res.send("home"));
    app.all(["/api/mcp", "/.well-known/oauth-protected-resource{/*path}"], getRequestListener(mcp.fetch));
    const server = app.listen(0, "127.0.0.1", () => announce(server.address()));`,
  hono: `import { Hono } from "hono";
    const app = new Hono().get("/", (c) => c.text("home"));
    app.on("ALL", ["/api/mcp", "/.well-known/oauth-protected-resource/*"], (c) => mcp.fetch(c.req.raw, c.env));
    serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1" }, announce);`,
};

/** The fetch target under /api in someone's own Express or Hono app. */
export async function startMounted(folder, framework, env) {
  linkPackages(folder);
  writeFileSync(
    join(folder, "host.mjs"),
    `import { getRequestListener, serve } from "@hono/node-server";
     import mcp from "./server.mjs";
     const announce = ({ port }) => console.log("http://127.0.0.1:" + port + "/mcp");
     ${HOST_APPS[framework]}`,
  );
  const started = await startBuilt(join(folder, "host.mjs"), env);
  return Object.assign(started, { url: `${started.origin}/api/mcp` });
}
