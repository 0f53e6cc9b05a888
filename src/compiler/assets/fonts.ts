// Hosts block data: fonts, but not a FontFace that is made from bytes.
import { type AtRule, type Node, parse, type Root } from "postcss";
import { FONT_MARK, type PackedFont } from "./packed-font.ts";

const DATA_SOURCE = /url\(\s*["']?data:[^,]*;base64,([\w+/=]+)/gi;
/** How the files that browsers read begin, smallest format first: WOFF2, WOFF, then OpenType and TrueType. */
const SIGNATURES = ["wOF2", "wOFF", "OTTO", "\0\x01\0\0", "true"];

const signatureOf = (base64: string): string => Buffer.from(base64.slice(0, 8), "base64").toString("latin1", 0, 4);

/** Such as "featureSettings" for font-feature-settings. */
const descriptorName = (property: string): string =>
  property.replace(/^font-/, "").replace(/-(\w)/g, (_, letter) => letter.toUpperCase());

function conditionsOf(node: Node | undefined, name: string): string[] {
  if (!node) return [];
  const rule = node.type === "atrule" ? (node as AtRule) : undefined;
  return [...conditionsOf(node.parent, name), ...(rule?.name.toLowerCase() === name ? [rule.params] : [])];
}

function packedFont(rule: AtRule): PackedFont | undefined {
  const declared: Record<string, string> = {};
  rule.walkDecls(({ prop, value }) => {
    declared[descriptorName(prop.toLowerCase())] = value;
  });
  const { family, src = "", ...descriptors } = declared;
  const files = [...src.matchAll(DATA_SOURCE)].map(([, base64 = ""]) => base64);
  const [base64] = SIGNATURES.flatMap((signature) => files.filter((file) => signatureOf(file) === signature));
  if (!family || !base64) return undefined;
  return {
    family: family.replace(/^(["'])(.*)\1$/, "$2").replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, unescapeCss),
    descriptors,
    media: conditionsOf(rule, "media"),
    supports: conditionsOf(rule, "supports"),
    base64,
  };
}

function unescapeCss(_escape: string, hex: string | undefined, character: string): string {
  return hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : character;
}

function sheetOf(css: string): Root | undefined {
  try {
    return parse(css, { map: false });
  } catch {
    // A browser forgives more. The fonts then stay as they are, and `check` reports them.
    return undefined;
  }
}

/**
 * Replaces each inlined `@font-face` by a comment that holds one of its files, for `load-fonts` to read. As part of the
 * style's text, the fonts follow a live save. Returns undefined if there are none.
 */
export function packFonts(css: string): string | undefined {
  const sheet = /@font-face/i.test(css) && css.includes("data:") ? sheetOf(css) : undefined;
  let isPacked = false;
  sheet?.walkAtRules(/^font-face$/i, (rule) => {
    const font = packedFont(rule);
    if (!font) return;
    // Nothing in it may end the comment or the style.
    const json = JSON.stringify(font).replaceAll("*", "\\u002a").replaceAll("<", "\\u003c");
    rule.replaceWith({ text: FONT_MARK + json, raws: { left: "", right: "" } });
    isPacked = true;
  });
  return isPacked ? sheet?.toString() : undefined;
}
