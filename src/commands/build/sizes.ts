import { promisify } from "node:util";
import { gzip } from "node:zlib";
import colors from "picocolors";
import { HOST_LIMITS } from "../../protocol/constants.ts";

const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB`;

export function sizeLine(label: string, content: string | Uint8Array, note = ""): string {
  return `  ${label.padEnd(28)} ${kilobytes(Buffer.byteLength(content)).padStart(10)}  ${colors.dim(note)}`.trimEnd();
}

export async function widgetSizeLine(label: string, html: string): Promise<string> {
  const isLarge = Buffer.byteLength(html) > HOST_LIMITS.smallestHtmlBytes;
  const warning = isLarge ? '; some hosts refuse a widget over 1 MiB (see "Large files" in docs/widgets.md)' : "";
  const gzipped = await promisify(gzip)(html);
  return sizeLine(label, html, `${kilobytes(gzipped.length)} gzipped${warning}`);
}
