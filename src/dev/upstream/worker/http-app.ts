import { LIVE_QUERY, LIVE_TOOL, POLL_URI } from "../../../rules/live-protocol.ts";
import { createHttpApp } from "../../../runtime/http/app.ts";
import { closedUntilReady } from "../../../runtime/http/closed-until-ready.ts";
import type { Runtime } from "../../../runtime/runtime.ts";
import { requestDetails } from "./http.ts";
import type { HttpRequest } from "./messages.ts";

function polledUriOf({ body, plain }: HttpRequest): string | undefined {
  const text = new TextDecoder().decode(body);
  if (plain || !text.includes(LIVE_QUERY)) return undefined;
  try {
    const { method, params } = JSON.parse(text);
    const isReloadTool = method === "tools/call" && params.name === LIVE_TOOL;
    return POLL_URI.exec(isReloadTool ? params.arguments.uri : method === "resources/read" && params.uri)?.[1];
  } catch {
    return undefined;
  }
}

/**
 * The HTTP app of a build. Faulty auth closes it instead of failing the load, as dev would then go on serving the
 * version before, which may have had no auth.
 */
export async function devHttpApp(runtime: Runtime, live: boolean): Promise<(request: Request) => Promise<Response>> {
  const current = closedUntilReady<void>(
    () => createHttpApp(runtime, { env: process.env, isGuarded: true }),
    runtime.report,
  );
  await current();
  return async (request) => {
    const details = requestDetails.get(request);
    const polledUri = live && details ? polledUriOf(details) : undefined;
    const remoteAddress = details?.remoteAddress;
    // What our own tools ask comes without an address.
    const isUnmetered = polledUri !== undefined || remoteAddress === undefined;
    return (await current()).fetch(request, { remoteAddress, polledUri, isUnmetered });
  };
}
