import { expect, test } from "vitest";
import { callText } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { freePort } from "../../support/free-port.js";
import { createProject } from "../../support/project.js";
import { CARD_URI, devBefore } from "../proxy/servers.js";
import { openChat } from "../shell/chat-host.js";
import { card, shows } from "../shell/support.js";
import { python } from "./support.js";

/** Mounted as the SDK's guide does it, so Starlette redirects /mcp to /mcp/. Its tool closes its stream and is resumed. */
const server = (port) => `import uvicorn
from mcp.server.fastmcp import Context, FastMCP
from mcp.server.streamable_http import EventMessage, EventStore
from starlette.applications import Starlette
from starlette.routing import Mount

class Events(EventStore):
    stored = []

    async def store_event(self, stream_id, message):
        self.stored.append((stream_id, message))
        return str(len(self.stored) - 1)

    async def replay_events_after(self, last_event_id, send):
        stream_id = self.stored[int(last_event_id)][0]
        for number, (stream, message) in enumerate(self.stored):
            if number > int(last_event_id) and stream == stream_id and message:
                await send(EventMessage(message, str(number)))
        return stream_id

mcp = FastMCP("notes", streamable_http_path="/", event_store=Events(), retry_interval=100, log_level="ERROR")

@mcp.tool(meta={"ui": {"resourceUri": "${CARD_URI}"}})
def show() -> str:
    return "mounted"

@mcp.tool()
async def polled(ctx: Context) -> str:
    await ctx.report_progress(1, 2)
    await ctx.close_sse_stream()
    return "resumed"

app = Starlette(routes=[Mount("/mcp", mcp.streamable_http_app())], lifespan=lambda _: mcp.session_manager.run())
uvicorn.run(app, port=${port})
`;

test("dev works in front of FastMCP mounted in Starlette", async () => {
  const port = await freePort();
  const project = createProject({ "server.py": server(port), "widgets/card.html": card("one") });
  const dev = await devBefore(project, ["--url", `http://127.0.0.1:${port}/mcp`, "--", python, "server.py"]);
  const view = await (await openChat(dev.url)).mount("show");
  await shows(view, "one: mounted");
  project.write("widgets/card.html", card("two"));
  await shows(view, "two: mounted");
  expect(await callText(await connect(dev.url), "polled")).toBe("resumed");
  expect(dev.output).toContain('"POST /mcp HTTP/1.1" 307');
});
