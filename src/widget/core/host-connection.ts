import type { App } from "@modelcontextprotocol/ext-apps";

/** All that a widget needs of its connection to the host. The official `App` and `LiteApp` both provide it. */
export interface HostConnection
  extends Pick<
    App,
    | "addEventListener"
    | "onteardown"
    | "getHostContext"
    | "getHostCapabilities"
    | "callServerTool"
    | "sendMessage"
    | "updateModelContext"
    | "setViewState"
    | "openLink"
  > {
  connect(): Promise<void>;
}
