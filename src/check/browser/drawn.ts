import type { HeadlessView } from "../../host/headless.ts";

/** Allows for a widget that fades in, or draws after a timer. */
const PATIENCE_MS = 3000;

/** Runs in the host's page, which can decode a PNG. */
async function hasTwoColours(base64: string): Promise<boolean> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes]));
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.drawImage(image, 0, 0);
  const pixels = new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
  return pixels.some((pixel) => pixel !== pixels[0]);
}

/** Judged by the pixels, so that a canvas or a shadow tree counts, and text in the background's colour doesn't. */
export async function isDrawn({ element, page }: HeadlessView): Promise<boolean> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let isLast = false; !isLast; ) {
    isLast = Date.now() > deadline;
    const clip = await element.boundingBox();
    if (!clip?.height) return false;
    const picture = await page.screenshot({ clip, fullPage: true, caret: "initial" });
    if (await page.evaluate(hasTwoColours, picture.toString("base64"))) return true;
  }
  return false;
}
