import type { BuiltApp } from "../built-app.ts";
import { SetupError } from "../setup-error.ts";
import { logEvent } from "./log.ts";

/** The main function of `dist/server.mjs`. */
export async function start(built: BuiltApp): Promise<void> {
  process.on("unhandledRejection", (error) => logEvent({ type: "error", error }));
  try {
    const output = process.argv.includes("--stdio") ? await (await import("./stdout.ts")).claimStdout() : undefined;
    const runtime = await (await import("../built-app.ts")).loadBuiltApp(built, logEvent);
    if (output) await (await import("./stdio.ts")).serveOverStdio(runtime, output);
    else await (await import("./http.ts")).serveOverHttp(runtime);
  } catch (error) {
    console.error(error instanceof SetupError ? error.message : error);
    process.exit(1);
  }
}
