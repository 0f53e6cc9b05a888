// Types for what the compiler gives a widget. Add "create-mcp-app/client" to "types" in tsconfig.json.

/** Declare your own variables in an interface of this name to have them completed. */
interface ImportMetaEnv {
  /** "development" under live reload, and otherwise "production". */
  readonly MODE: string;
  readonly DEV: boolean;
  readonly PROD: boolean;
  /** Always false. */
  readonly SSR: boolean;
  readonly [name: `PUBLIC_${string}` | `VITE_${string}`]: string;
}

interface ImportMeta {
  /** Exists in widgets only. Server code reads `process.env`. */
  readonly env: ImportMetaEnv;
}

// The first of two patterns that match wins, so this stands ahead of "*.css".
declare module "*.module.css" {
  const classes: { readonly [name: string]: string };
  export default classes;
}
declare module "*.css" {}

declare module "*?raw" {
  const text: string;
  export default text;
}
declare module "*?url" {
  const url: string;
  export default url;
}
declare module "*?inline" {
  const cssOrDataUrl: string;
  export default cssOrDataUrl;
}
declare module "*?worker" {
  const InlineWorker: new (options?: { name?: string }) => Worker;
  export default InlineWorker;
}
declare module "*?worker&inline" {
  const InlineWorker: new (options?: { name?: string }) => Worker;
  export default InlineWorker;
}
declare module "*?worker&url" {
  const url: string;
  export default url;
}
declare module "*.wasm?init" {
  const init: (imports?: WebAssembly.Imports) => Promise<WebAssembly.Instance>;
  export default init;
}
declare module "*.txt" {
  const text: string;
  export default text;
}

declare module "*.png" {
  const url: string;
  export default url;
}
declare module "*.PNG" {
  const url: string;
  export default url;
}
declare module "*.jpg" {
  const url: string;
  export default url;
}
declare module "*.JPG" {
  const url: string;
  export default url;
}
declare module "*.jpeg" {
  const url: string;
  export default url;
}
declare module "*.JPEG" {
  const url: string;
  export default url;
}
declare module "*.gif" {
  const url: string;
  export default url;
}
declare module "*.GIF" {
  const url: string;
  export default url;
}
declare module "*.webp" {
  const url: string;
  export default url;
}
declare module "*.avif" {
  const url: string;
  export default url;
}
declare module "*.svg" {
  const url: string;
  export default url;
}
declare module "*.SVG" {
  const url: string;
  export default url;
}
declare module "*.ico" {
  const url: string;
  export default url;
}
declare module "*.bmp" {
  const url: string;
  export default url;
}
declare module "*.woff" {
  const url: string;
  export default url;
}
declare module "*.woff2" {
  const url: string;
  export default url;
}
declare module "*.ttf" {
  const url: string;
  export default url;
}
declare module "*.otf" {
  const url: string;
  export default url;
}
declare module "*.eot" {
  const url: string;
  export default url;
}
declare module "*.mp3" {
  const url: string;
  export default url;
}
declare module "*.wav" {
  const url: string;
  export default url;
}
declare module "*.ogg" {
  const url: string;
  export default url;
}
declare module "*.mp4" {
  const url: string;
  export default url;
}
declare module "*.webm" {
  const url: string;
  export default url;
}
