import {
  applyDocumentTheme,
  applyHostFonts,
  applyHostStyleVariables,
  type McpUiHostContext,
} from "@modelcontextprotocol/ext-apps";

let appliedVariables: string[] = [];

/** Puts the host's look where CSS can reach it. */
export function applyHostStyle({ theme, styles, safeAreaInsets, displayMode }: McpUiHostContext): void {
  const root = document.documentElement;
  if (theme) applyDocumentTheme(theme);
  // A variable that the host has stopped sending would otherwise keep the last theme's colour.
  for (const name of appliedVariables) root.style.removeProperty(name);
  appliedVariables = Object.keys(styles?.variables ?? {});
  if (styles?.variables) applyHostStyleVariables(styles.variables);
  if (styles?.css?.fonts) applyHostFonts(styles.css.fonts);
  for (const side of ["top", "right", "bottom", "left"] as const) {
    root.style.setProperty(`--safe-area-${side}`, `${safeAreaInsets?.[side] ?? 0}px`);
  }
  root.dataset.displayMode = displayMode ?? "inline";
}
