import { acceptedContent, inputRequired } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createFixtureServer, text, widget } from "./fixture.js";

const requestedSchema = { type: "object", properties: { name: { type: "string" } } };

serveStdio(() =>
  createFixtureServer({
    pid: { html: widget(), annotations: { readOnlyHint: true }, run: () => text(String(process.pid)) },
    crash: { run: () => process.exit(1) },
    ask: {
      run: ({ mcpReq }) =>
        mcpReq.inputResponses
          ? text(acceptedContent(mcpReq.inputResponses, "who").name)
          : inputRequired({ inputRequests: { who: inputRequired.elicit({ message: "Who?", requestedSchema }) } }),
    },
  }),
);
