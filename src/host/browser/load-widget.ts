import { diagnose } from "../../diagnostics/rules/view-rules.ts";
import { APP_MIME_TYPE } from "../../protocol/constants.ts";
import { messageOf } from "../../support/user-error.ts";
import { readWidget, type WidgetResource } from "../call/widget-resource.ts";
import { type Environment, hasFault, reportProblem } from "./environment.ts";
import { ConnectionLostError } from "./gateway-client.ts";

/** What the "cache-forever" fault keeps. */
const lastRead = new Map<string, WidgetResource>();

/** Returns the widget, or reports why a host would not show it. */
export async function loadWidget(host: Environment, uri: string): Promise<WidgetResource | undefined> {
  const subject = { kind: "resource", name: uri } as const;
  try {
    const resource = (hasFault(host, "cache-forever") && lastRead.get(uri)) || (await readWidget(host.server, uri));
    lastRead.set(uri, resource);
    if (resource.mimeType === APP_MIME_TYPE) return resource;
    reportProblem(host, subject, diagnose.wrongMimeType(resource.mimeType));
  } catch (error) {
    if (error instanceof ConnectionLostError) reportProblem(host, subject, diagnose.readWhileOffline(uri));
    else reportProblem(host, subject, diagnose.unreadableResource(uri, messageOf(error)));
  }
  return undefined;
}
