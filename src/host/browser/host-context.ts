import type { McpUiDisplayMode, McpUiHostCapabilities, McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { PROFILES } from "../profiles.ts";
import { DEVICES, type HostSettings } from "../settings.ts";
import { styleVariables } from "../theme.ts";

export const HOST_INFO = { name: "mcp-app-workbench", version: "1" };

const CONTENT = { text: {}, image: {}, audio: {}, resource: {}, resourceLink: {} };

export const HOST_CAPABILITIES: McpUiHostCapabilities = {
  openLinks: {},
  downloadFile: {},
  logging: {},
  serverTools: { listChanged: true },
  serverResources: { listChanged: true },
  message: CONTENT,
  updateModelContext: { ...CONTENT, structuredContent: {} },
  viewState: { maxBytes: 64 * 1024 },
};

export function hostContext(settings: HostSettings, displayMode: McpUiDisplayMode, box: Element): McpUiHostContext {
  const { theme, locale, timeZone } = settings;
  const { touch, safeAreaInsets } = DEVICES[settings.device];
  const { displayModes, maxHeight } = PROFILES[settings.profile];
  const width = box.clientWidth;
  return {
    theme,
    styles: { variables: styleVariables(theme) },
    displayMode,
    availableDisplayModes: displayModes,
    containerDimensions: displayMode === "inline" ? { width, maxHeight } : { width, height: box.clientHeight },
    locale,
    timeZone,
    userAgent: HOST_INFO.name,
    platform: touch ? "mobile" : "web",
    deviceCapabilities: { touch, hover: !touch },
    safeAreaInsets,
  };
}

/** Gives the host's own page the theme that widgets get. */
export function applyTheme(theme: HostSettings["theme"]): void {
  const { style } = document.documentElement;
  style.colorScheme = theme;
  for (const [name, value] of Object.entries(styleVariables(theme))) style.setProperty(name, value ?? "");
}
