// Takes the model's place in VS Code's chat, so that no account is needed. Whatever the prompt, it makes the
// tool call that the harness has written to call.json.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const vscode = require("vscode");

const MODEL = {
  id: "scripted",
  name: "Scripted",
  family: "scripted",
  version: "1",
  maxInputTokens: 100_000,
  maxOutputTokens: 1000,
  isDefault: true,
  isUserSelectable: true,
  capabilities: { toolCalling: true },
};

/** VS Code notices a changed mcp.json in its own time, and lists a server's tools only once it has started. */
async function waitForTool(server, name, cancellation) {
  // By its id, because starting every server fails when VS Code drops the one before meanwhile.
  const id = `mcp.config.ws0.${server}`;
  while (!cancellation.isCancellationRequested) {
    await vscode.commands.executeCommand("workbench.mcp.startServer", id, { waitForLiveTools: true });
    const tool = vscode.lm.tools.find((each) => each.source?.label === server && each.name.endsWith(`_${name}`));
    if (tool) return tool;
    await sleep(200);
  }
  throw new vscode.CancellationError();
}

async function answer(request, _context, _stream, cancellation) {
  const { server, name, input } = JSON.parse(readFileSync(join(__dirname, "call.json"), "utf8"));
  const tool = await waitForTool(server, name, cancellation);
  await vscode.lm.invokeTool(tool.name, { input, toolInvocationToken: request.toolInvocationToken }, cancellation);
}

exports.activate = () => {
  vscode.chat.createChatParticipant("local.driver", answer);
  vscode.lm.registerLanguageModelChatProvider("local", {
    provideLanguageModelChatInformation: () => [MODEL],
    provideLanguageModelChatResponse: async () => {},
    provideTokenCount: async () => 1,
  });
  // Not awaited: VS Code lists the models only once this extension is active.
  vscode.lm.selectChatModels({ vendor: "local" }).then(() => vscode.window.setStatusBarMessage("Driver ready"));
};
