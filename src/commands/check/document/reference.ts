/** A URL that a widget's document makes the browser load. */
export interface Reference {
  url: string;
  /** The CSP directive that governs it. */
  directive: `${"script" | "style" | "img" | "media" | "font" | "frame" | "object" | "connect"}-src`;
  /** How messages name what holds it, such as "<img src>". */
  holder: string;
  /** False where it may never be loaded: in a CSS rule that nothing matches, a template, or code that never runs. */
  isCertain: boolean;
}
