import { APP_MIME_TYPE } from "../../protocol/constants.ts";
import type { Reply } from "../mcp/reply.ts";
import type { McpRequest } from "../mcp/request.ts";
import type { DevSession } from "../session.ts";
import { localizerFor } from "./served-files.ts";
import type { Read } from "./widget-reads.ts";

/** A widget's read, with a build's HTML in the place of dev's. HTML that the app has changed inside stays as it is. */
export async function replyAsBuilt(session: DevSession, request: McpRequest, read: Read): Promise<Reply> {
  const localize = await localizerFor(session, request);
  const asServed = (text: string): string => localize?.({ mimeType: APP_MIME_TYPE, text }).text ?? text;
  return read.reply((html) => {
    const built = session.widgets.built.find(({ liveHtml }) => html.includes(asServed(liveHtml)));
    return built ? html.replace(asServed(built.liveHtml), () => asServed(built.parts.join(""))) : html;
  });
}
