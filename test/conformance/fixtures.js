/** Some of what the suite's scenarios call by name. The rest fail with and without dev. */
export const FIXTURES = `
  // Only SDK 1.x passes a requestId. A stateless v2 server never hears the answer, and would wait a minute for it.
  const optionsFor = (requestId) => (requestId === undefined ? { timeout: 500 } : { relatedRequestId: requestId });
  server.registerTool("test_simple_text", { description: "Text." }, () => text("Simple"));
  server.registerTool("test_error_handling", { description: "Fails." }, () => ({ ...text("Failed"), isError: true }));
  server.registerTool("test_tool_with_progress", { description: "Progress." }, async (ctx) => {
    const { progressToken } = (ctx.mcpReq ?? ctx)._meta;
    for (const progress of [0, 50, 100]) {
      const notification = { method: "notifications/progress", params: { progressToken, progress, total: 100 } };
      await (ctx.mcpReq?.notify ?? ctx.sendNotification)(notification);
    }
    return text("Done");
  });
  server.registerTool("test_elicitation", { description: "Asks." }, async ({ requestId }) =>
    text((await server.server.elicitInput({ ...question, requestedSchema: { type: "object", properties: {} } }, optionsFor(requestId))).action));
  server.registerTool("test_sampling", { description: "Samples." }, async ({ requestId }) =>
    text((await server.server.createMessage({ messages: [], maxTokens: 9 }, optionsFor(requestId))).model));
  server.registerResource("text", "test://static-text", {}, ({ href }) => ({ contents: [{ uri: href, mimeType: "text/plain", text: "Text" }] }));
  server.registerPrompt("test_simple_prompt", { description: "A prompt." }, () => ({ messages: [{ role: "user", content: { type: "text", text: "Hello" } }] }));`;
