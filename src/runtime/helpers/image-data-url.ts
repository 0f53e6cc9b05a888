import type { ImageOptions } from "./download-image.ts";

/**
 * Downloads an image as a `data:` URL, which a widget can show with no `csp` entry. Rejects, naming the cause, when the
 * image is too slow, too large, of another type, or at a private address.
 *
 * @example
 * const photo = await imageDataUrl(product.photoUrl, { maxBytes: 50_000 }).catch(() => undefined);
 */
export async function imageDataUrl(url: string | URL, options: ImageOptions = {}): Promise<string> {
  return (await import("./download-image.ts")).downloadImage(String(url), options);
}
