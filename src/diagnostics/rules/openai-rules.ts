// Apps written for OpenAI's Apps SDK.
import type { Mistake } from "../finding.ts";
import { verdictOn } from "../hosts/verdict.ts";

const USE = /\b(?:window|globalThis|self)\??\.openai\b|openai:set_globals/;

/** The members of window.openai that MCP Apps has no equivalent for, and what to do without them. */
const WITHOUT_EQUIVALENT = {
  uploadFile: "send the file to a tool or a route of your server",
  selectFiles: 'use <input type="file">',
  getFileDownloadUrl: "return the file's URL from a tool",
  requestModal: "show a <dialog>, or ask for full screen",
  requestCheckout: "open your own checkout with openExternal",
  setOpenInAppUrl: "show a link",
};

/** Whether a page needs window.openai from its host, as it has no other bridge. */
export function reliesOnOpenAi(html: string): boolean {
  return USE.test(html) && !html.includes("ui/initialize");
}

export function lacksAdapter(): Mistake {
  return {
    rule: "no-handshake",
    cause: "The widget is written for window.openai, so hosts without that keep it hidden.",
    fix: 'Put import "create-mcp-app/openai" first in its script, which must have type="module".',
    hosts: verdictOn("windowOpenai"),
    sourceText: [".openai"],
  };
}

export function* openAiMistakes(html: string): Generator<Mistake> {
  if (reliesOnOpenAi(html)) yield lacksAdapter();
  for (const [member, otherwise] of Object.entries(WITHOUT_EQUIVALENT)) {
    if (!new RegExp(`\\.openai\\??\\.${member}\\b`).test(html)) continue;
    yield {
      rule: "openai-only",
      severity: "warning",
      cause: `The widget uses window.openai.${member}, which MCP Apps has no equivalent for. Outside ChatGPT it is undefined.`,
      fix: `Where it is undefined, ${otherwise}.`,
      sourceText: [member],
    };
  }
}
