import { extname } from "node:path";
import type { Loader } from "esbuild";

const ASSETS = "png jpg jpeg gif webp avif svg ico bmp woff woff2 ttf otf eot mp3 wav ogg mp4 webm".split(" ");
export const ASSET_LOADERS: Record<string, Loader> = Object.fromEntries(
  ASSETS.flatMap((extension) => [extension, extension.toUpperCase()]).map((extension) => [`.${extension}`, "dataurl"]),
);

/** Whether a plain import of a file gives its URL. */
export function isAsset(path: string): boolean {
  return ASSET_LOADERS[extname(path)] === "dataurl";
}
