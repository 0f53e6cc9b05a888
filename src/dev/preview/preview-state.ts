import type { McpUiTheme } from "@modelcontextprotocol/ext-apps";

export const PREVIEW_API = "/widget-preview/api";

/** What the preview's page is told by dev. */
export interface PreviewState {
  widget: string;
  theme: McpUiTheme;
  payload?: string;
  /** The page reloads when dev has moved past this. */
  revision: string;
}
