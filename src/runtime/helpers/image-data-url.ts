export interface ImageOptions {
  /** For the whole download, redirects included. Default: 5,000. */
  timeoutMs?: number;
  /** Default: 500,000. The data URL is a third longer. */
  maxBytes?: number;
  /** Default: PNG, JPEG, GIF, WebP and AVIF. */
  types?: readonly string[];
  /** Admits loopback and private addresses: all of them, or for the hosts named, such as "images.internal:8080". */
  allowPrivate?: boolean | readonly string[];
  signal?: AbortSignal;
}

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
