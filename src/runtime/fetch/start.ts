import { type BuiltApp, loadBuiltApp } from "../built-app.ts";
import { createHttpApp } from "../http/app.ts";
import { closedUntilReady } from "../http/closed-until-ready.ts";
import { limitsOf } from "../http/settings.ts";
import { logLine } from "../log-line.ts";
import type { Report } from "../runtime-event.ts";
import { allowTime, envOf, factsOf, type PlatformContext } from "./platform.ts";

export interface FetchModule {
  fetch(request: Request, context?: PlatformContext, execution?: unknown): Promise<Response>;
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
  const { callSeconds } = limitsOf(runtime.definition?.limits);
  return {
    async fetch(request, context = {}, execution = undefined) {
      allowTime(request, context, callSeconds);
      const facts = { ...factsOf(request, context), platform: { env: context, execution } };
      return (await appFor(context)).fetch(request, facts);
    },
  };
}
