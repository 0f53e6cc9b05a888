// Follows a <style> whose fonts the compiler has packed, and makes each from its bytes, which no CSP governs.
import { FONT_MARK, type PackedFont } from "./packed-font.ts";

const PACKED = new RegExp(`/\\*${FONT_MARK}(.*?)\\*/`, "g");
const style = document.currentScript?.previousElementSibling as HTMLStyleElement;
let faces = new Map<string, FontFace | undefined>();

function faceOf({ family, descriptors, media, supports, base64 }: PackedFont): FontFace | undefined {
  const applies = media.every((query) => matchMedia(query).matches) && supports.every((test) => CSS.supports(test));
  if (!applies) return undefined;
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const face = new FontFace(family, bytes, descriptors);
  face.loaded.catch(({ message }) => reportError(new Error(`The font ${family} cannot be read: ${message}`)));
  return face;
}

function load(): void {
  for (const face of faces.values()) if (face) document.fonts.delete(face);
  const packed = [...style.textContent.matchAll(PACKED)].map(([, json = ""]) => json);
  faces = new Map(packed.map((json) => [json, faces.get(json) ?? faceOf(JSON.parse(json))]));
  for (const face of faces.values()) if (face) document.fonts.add(face);
}

load();
// Live reload replaces the style's text.
new MutationObserver(load).observe(style, { childList: true });
