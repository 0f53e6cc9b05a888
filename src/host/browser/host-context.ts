import type { McpUiDisplayMode, McpUiHostCapabilities, McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { type HostProfile, offers, PROFILES } from "../../diagnostics/hosts/profiles.ts";
import { DEVICES, type HostSettings } from "../settings/settings.ts";
import { styleVariables } from "../settings/theme.ts";

export const HOST_INFO = { name: "mcp-app-workbench", version: "1" };

const CONTENT = { text: {}, image: {}, audio: {}, resource: {}, resourceLink: {} };

export function hostCapabilities(profile: HostProfile): McpUiHostCapabilities {
  return {
    openLinks: {},
    logging: {},
    ...(offers(profile, "downloads") && { downloadFile: {} }),
    ...(offers(profile, "toolCalls") && { serverTools: { listChanged: true } }),
    ...(offers(profile, "resourceReads") && { serverResources: { listChanged: true } }),
    ...(offers(profile, "messages") && { message: CONTENT }),
    ...(offers(profile, "modelContext") && { updateModelContext: { ...CONTENT, structuredContent: {} } }),
    ...(offers(profile, "viewState") && { viewState: { maxBytes: 64 * 1024 } }),
  };
}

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

/** Applies the widgets' theme to the host's own page. */
export function applyTheme(theme: HostSettings["theme"]): void {
  const { style } = document.documentElement;
  style.colorScheme = theme;
  for (const [name, value] of Object.entries(styleVariables(theme))) style.setProperty(name, value ?? "");
}
