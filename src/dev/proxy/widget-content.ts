import { APP_MIME_TYPE } from "../../protocol/constants.ts";
import type { Fields } from "../mcp/messages.ts";

/** The server's ways to say that this caller may not read. */
export const REFUSAL_STATUSES = [401, 403, 429];

/** An item of a read's `contents`. */
export type Content = Fields & { uri?: string; mimeType?: string; text?: string };

export function isWidget(item: Content): item is Content & { text: string } {
  return item?.mimeType === APP_MIME_TYPE && typeof item.text === "string";
}
