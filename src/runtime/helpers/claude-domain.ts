import { SetupError } from "../setup-error.ts";
import { sha256Hex } from "../sha256.ts";

/**
 * The one `domain` that Claude accepts for a widget. Give the connector's URL exactly as users type it: a trailing
 * slash changes the result. Without a URL, as in dev or during a build, there is no domain.
 *
 * @example
 * widgets: { map: { domain: claudeDomain(process.env.CONNECTOR_URL) } }
 */
export function claudeDomain(connectorUrl: string): string;
export function claudeDomain(connectorUrl: string | undefined): string | undefined;
export function claudeDomain(connectorUrl: string | undefined): string | undefined {
  if (connectorUrl === undefined) return undefined;
  if (!/^https?:\/\/\S+$/.test(connectorUrl)) {
    throw new SetupError(
      `claudeDomain(${JSON.stringify(connectorUrl)}) needs the connector's whole URL, such as "https://example.com/mcp".`,
    );
  }
  return `${sha256Hex(connectorUrl).slice(0, 32)}.claudemcpcontent.com`;
}
