import { createHash } from "node:crypto";
import { APP_MIME_TYPE, widgetUri } from "../../rules/constants.ts";
import type { WireResource } from "../../rules/resource-rules.ts";
import { shortHash } from "../../support/hash.ts";

export interface ManifestEntry {
  /** Its name in the manifest's folder. */
  file: string;
  uri: string;
  /** Changes with the file and with `_meta`, because hosts cache both by URI. */
  hashedUri: string;
  mimeType: string;
  /** In bytes. */
  size: number;
  sha256: string;
  _meta?: WireResource["_meta"];
}

/** What `dist/widgets/manifest.json` holds. */
export interface WidgetManifest {
  version: 1;
  widgets: Record<string, ManifestEntry>;
}

export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

export const widgetFile = (name: string): string => `${name}.html`;

function entryFor(name: string, html: string, declared: WireResource[]): ManifestEntry {
  const uri = widgetUri(name);
  // A resource that the app registers itself comes last, and takes the widget's place.
  const _meta = declared.findLast((resource) => resource.uri === uri)?._meta;
  const digest = sha256(html);
  return {
    file: widgetFile(name),
    uri,
    hashedUri: uri.replace(/html$/, `${shortHash(JSON.stringify([digest, _meta]))}.html`),
    mimeType: APP_MIME_TYPE,
    size: Buffer.byteLength(html),
    sha256: digest,
    _meta,
  };
}

/** `documents` is each widget's HTML by name, and `declared` is what the project's app says of them. */
export function widgetManifest(documents: Map<string, string>, declared: WireResource[]): WidgetManifest {
  const entries = [...documents].map(([name, html]) => [name, entryFor(name, html, declared)]);
  return { version: 1, widgets: Object.fromEntries(entries) };
}
