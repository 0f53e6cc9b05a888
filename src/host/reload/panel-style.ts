/** A string, as it goes into a shadow root. It is dark in both themes, so that it never passes for part of the widget. */
export const PANEL_STYLE = `
:host { all: initial; position: fixed; inset: auto 0 0; z-index: 2147483647; color-scheme: dark; }
#groups { max-height: 300px; overflow: auto; background: #1c1917; color: #f5f5f4; font: 12px/1.5 system-ui, sans-serif; }
section { padding: 8px 12px 10px; border-top: 3px solid #fbbf24; }
section:not(:has(.row)) { display: none; }
h2 { margin: 0; color: #fcd34d; font: 600 13px/1.5 system-ui, sans-serif; }
.row { display: flex; align-items: center; gap: 6px; margin-top: 6px; }
.row:has(#dismiss) { justify-content: end; }
code, textarea { font: 12px/1.5 ui-monospace, monospace; }
code { flex: 1; min-width: 0; max-height: 4.5em; overflow: auto; color: #d6d3d1; overflow-wrap: anywhere; }
b { color: #f5f5f4; }
label { flex: 1; min-width: 0; color: #d6d3d1; }
textarea { display: block; box-sizing: border-box; width: 100%; max-height: 6em; field-sizing: content; resize: none; }
button, textarea { padding: 3px 10px; border: 1px solid #78716c; border-radius: 6px; background: #292524; color: #f5f5f4; }
button { font: inherit; cursor: pointer; }
button:hover { background: #44403c; }
:focus-visible { outline: 2px solid #fcd34d; outline-offset: 1px; }
`;
