import { INTERNAL_ERROR, type McpServer, ProtocolError } from "@modelcontextprotocol/server";
import type { Report } from "./runtime-event.ts";
import { intercept } from "./sdk-internals.ts";

/** For a server that answers one request. The reply closes it, and that aborts the late handler's signal. */
export function addTimeLimitLayer(server: McpServer, seconds: number, report: Report): void {
  for (const method of ["tools/call", "resources/read", "prompts/get"]) {
    intercept(server, method, (request, ctx, next) => {
      return new Promise((resolve, reject) => {
        const timer = setTimeout(() => {
          const tool = method === "tools/call" ? String(request.params.name) : undefined;
          const text = `This ${method} took more than ${seconds} s (limits.callSeconds), and was given up.`;
          report({ type: "error", error: text, tool });
          if (tool === undefined) reject(new ProtocolError(INTERNAL_ERROR, text));
          else resolve({ content: [{ type: "text", text }], isError: true });
        }, seconds * 1000);
        void next(request, ctx)
          .then(resolve, reject)
          .then(() => clearTimeout(timer));
      });
    });
  }
}
