/** Starts the CSS comment that replaces a `@font-face` rule. The rest of it is a `PackedFont` as JSON. */
export const FONT_MARK = "mcp-app-font ";

export interface PackedFont {
  family: string;
  /** As the `FontFace` constructor takes them. */
  descriptors: Record<string, string>;
  /** The conditions of the `@media` and `@supports` rules around it. */
  media: string[];
  supports: string[];
  base64: string;
}
