import type { Report } from "../runtime-event.ts";
import { SetupError } from "../setup-error.ts";
import type { HttpApp } from "./app.ts";
import { HttpError } from "./http-error.ts";

/** For where the process can't just exit. Until the app can be created, each request retries and gets a 503. */
export function lazyHttpApp<Settings>(
  create: (settings: Settings) => Promise<HttpApp>,
  report: Report,
): (settings: Settings) => Promise<Pick<HttpApp, "fetch">> {
  let app: HttpApp | undefined;
  let reported: string | undefined;
  return async (settings) => {
    try {
      const created = app ?? (await create(settings));
      app ??= created;
      return app;
    } catch (error) {
      const cause = error instanceof SetupError ? error.message : "Its log says why.";
      if (cause !== reported) report({ type: "error", error });
      reported = cause;
      return {
        fetch: async () => new HttpError(503, `The server is not set up, and stays closed. ${cause}`).toResponse(),
      };
    }
  };
}
