import type { McpUiTheme } from "@modelcontextprotocol/ext-apps";

export const PREVIEW_API = "/widget-preview/api";

/** What the preview's page is told by dev. */
export interface PreviewState {
  widget: string;
  theme: McpUiTheme;
  payload?: string;
  /** When dev has moved past this, the page asks for its fingerprint. */
  revision: string;
  /** The page reloads when dev gives another. */
  fingerprint: string;
}
