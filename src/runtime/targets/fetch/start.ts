import { createHttpApp } from "../../http/app.ts";
import { lazyHttpApp } from "../../http/lazy-app.ts";
import { limitsOf } from "../../http/settings.ts";
import type { Report } from "../../runtime-event.ts";
import { type BuiltApp, type EntryExports, loadBuiltApp } from "../built-app.ts";
import { isCloudflare } from "../is-cloudflare.ts";
import { logLine } from "../log-line.ts";
import { allowTime, connectionInfo, envOf, type PlatformContext } from "./platform.ts";

export interface FetchModule {
  fetch(request: Request, context?: PlatformContext, execution?: unknown): Promise<Response>;
}

const report: Report = (event) => console[event.type === "error" ? "error" : "log"](logLine(event));

/** Node would load the module, find nothing to do, and end without a word. */
export function refuseToRun(file: string | undefined): void {
  const { argv, versions } = globalThis.process ?? {};
  if (!file || argv?.[1] !== file || versions?.bun || versions?.deno) return;
  console.error("This is a build for --target fetch, which a platform or an app imports. For Node, run mcp-app build.");
  process.exit(1);
}

/** The entry's exports. Cloudflare refuses a Worker that exports a plain value, so there each becomes an empty handler. */
export async function exportsOf(built: BuiltApp): Promise<EntryExports> {
  const entry = await built.load();
  if (!isCloudflare()) return entry;
  return Object.fromEntries(Object.entries(entry).map(([name, value]) => [name, Object(value) === value ? value : {}]));
}

/** The default export of the fetch target. */
export async function start(built: BuiltApp): Promise<FetchModule> {
  const runtime = await loadBuiltApp(built, report);
  // Not before the first request, which is what brings a Cloudflare Worker its secrets.
  const appFor = lazyHttpApp((context: PlatformContext) => createHttpApp(runtime, { env: envOf(context) }), report);
  const { callSeconds } = limitsOf(runtime.definition?.limits);
  return {
    async fetch(request, context = {}, execution = undefined) {
      allowTime(request, context, callSeconds);
      const connection = { ...connectionInfo(request, context), platform: { env: context, execution } };
      return (await appFor(context)).fetch(request, connection);
    },
  };
}
