import { INTERNAL_ERROR, ProtocolError } from "@modelcontextprotocol/server";
import type { Report } from "../runtime-event.ts";
import type { Layer } from "./layer.ts";

/** For a server that answers one request. The reply closes it, and that aborts the late handler's signal. */
export function timeLimitLayer(seconds: number, report: Report): Layer {
  function limited<Answer>(work: Promise<Answer>, giveUp: () => Promise<Answer>): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => resolve(giveUp()), seconds * 1000);
      void work.then(resolve, reject).then(() => clearTimeout(timer));
    });
  }

  function reportLate(method: string, tool?: string): string {
    const text = `This ${method} took more than ${seconds} s (limits.callSeconds). It may still complete, so check its outcome before you repeat it.`;
    report({ type: "error", error: text, tool });
    return text;
  }

  const refuse = (method: string): Promise<never> =>
    Promise.reject(new ProtocolError(INTERNAL_ERROR, reportLate(method)));
  return {
    "resources/read": (request, ctx, next) => limited(next(request, ctx), () => refuse(request.method)),
    "prompts/get": (request, ctx, next) => limited(next(request, ctx), () => refuse(request.method)),
    "tools/call": (request, ctx, next) =>
      limited(next(request, ctx), async () => {
        const text = reportLate(request.method, String(request.params.name));
        return { content: [{ type: "text", text }], isError: true };
      }),
  };
}
