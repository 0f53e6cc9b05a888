import { type BuiltApp, loadBuiltApp } from "../built-app.ts";
import { createHttpApp } from "../http/app.ts";
import { closedUntilReady } from "../http/closed-until-ready.ts";
import { logLine } from "../log-line.ts";
import type { Report } from "../runtime-event.ts";
import { envOf, factsOf, type PlatformContext } from "./platform.ts";

export interface FetchModule {
  fetch(request: Request, context?: PlatformContext): Promise<Response>;
}

const report: Report = (event) => console[event.type === "error" ? "error" : "log"](logLine(event));

/** The default export of the fetch target. */
export async function start(built: BuiltApp): Promise<FetchModule> {
  const runtime = await loadBuiltApp(built, report);
  // Not before the first request, which is what brings a Cloudflare Worker its secrets.
  const appFor = closedUntilReady(
    (context: PlatformContext) => createHttpApp(runtime, { env: envOf(context) }),
    report,
  );
  return {
    fetch: async (request, context = {}) => (await appFor(context)).fetch(request, factsOf(request, context)),
  };
}
