// A host may keep a shell for days, so a newer dev must go on answering these shapes: add to them, never change them.
import type { PageReport } from "../probe/watch-page.ts";

/** The query parameter, on a widget's own URI, that makes a `resources/read` a poll. */
export const LIVE_QUERY = "mcp-app-live";
/** Polls in hosts that relay tool calls but no reads. */
export const LIVE_TOOL = "mcp_app_live";

/** Splits a poll's URI into the widget's own and the encoded `Poll`. */
export const POLL_URI: RegExp = new RegExp(`^(ui://.*)[?&]${LIVE_QUERY}=([^&]*)$`);

export interface Poll {
  /** The state of dev that the shell last heard of. While it stands, the widget cannot have changed. */
  cursor?: string;
  version?: string;
  /** The hashes of the libraries that the shell holds. */
  libraries?: string[];
  /** Asks dev to hold the reply until something changes. The highest number, the newest widget, has first claim. */
  wait?: number;
  reports?: PageReport[];
  /** Defeats a host that caches reads by URI. */
  nonce?: string;
}

export interface Library {
  hash: string;
  /** Left out when the shell holds it. */
  code?: string;
}

export interface WidgetVersion {
  version: string;
  /** The document without its libraries. */
  page: string;
  libraries: Library[];
}

export interface PollReply {
  cursor: string;
  widget?: WidgetVersion;
  /** A compile error to show, or null for none. Left out when nothing changed. */
  error?: string | null;
  /** Set when dev could not hold the poll: how long to leave it in peace. */
  pauseMs?: number;
}

export interface ShellState extends PollReply {
  uri: string;
  widget: WidgetVersion;
  /** The script that runs first in each nested frame. */
  agent: string;
}

export function pollUri(uri: string, poll: Poll): string {
  return `${uri}${uri.includes("?") ? "&" : "?"}${LIVE_QUERY}=${encodeURIComponent(JSON.stringify(poll))}`;
}
