"""The SDK's server class, the same on its versions 1 and 2, with the keys that hosts want on a widget's tools."""

import sys
import traceback
from typing import Any

try:
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    IS_SDK_1 = False
except ImportError:
    from mcp.server.fastmcp import FastMCP as MCPServer
    from mcp.server.fastmcp.exceptions import ToolError

    IS_SDK_1 = True


def with_host_keys(meta: dict[str, Any]) -> dict[str, Any]:
    """Repeats _meta.ui under the keys of ChatGPT and of older hosts. A key that you wrote wins."""
    uri = meta["ui"].get("resourceUri")
    visibility = meta["ui"].get("visibility", ["model", "app"])
    keys: dict[str, Any] = {"openai/widgetAccessible": "app" in visibility}
    if uri:
        keys["ui/resourceUri"] = keys["openai/outputTemplate"] = uri
    if "model" not in visibility:
        keys["openai/visibility"] = "private"
    return {**keys, **meta}


def print_crash(error: BaseException) -> None:
    """Prints where a tool raised, without the SDK's own frames. Bad arguments have no others."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
    if frames:
        lines = [*traceback.format_list(frames), *traceback.format_exception_only(error)]
        sys.stderr.write("".join(["Traceback (most recent call last):\n", *lines]))


class AppServer(MCPServer):
    async def list_tools(self):
        tools = await super().list_tools()
        for tool in tools:
            if tool.meta and isinstance(tool.meta.get("ui"), dict):
                tool.meta = with_host_keys(tool.meta)
        return tools

    async def call_tool(self, *args: Any, **kwargs: Any):
        try:
            return await super().call_tool(*args, **kwargs)
        except ToolError as error:
            # SDK 1 logs nothing about a crash. A ToolError of your own is a refusal, not a crash.
            if IS_SDK_1 and error.__cause__ and not isinstance(error.__cause__, ToolError):
                print_crash(error.__cause__)
            raise

    def run_http(self, **settings: Any) -> None:
        if IS_SDK_1:
            self.settings = self.settings.model_copy(update=settings)
            self.run("streamable-http")
        else:
            self.run("streamable-http", **settings)
