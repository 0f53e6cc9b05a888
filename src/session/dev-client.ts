import type { ProjectApi, StatusOptions } from "../dev/project-api.ts";
import type { ServedProject } from "../dev/serve-project.ts";
import { EXIT_UNREACHABLE } from "../mcp-client/open-client.ts";
import { loadProject } from "../project/project.ts";
import { findProjectRoot } from "../project/root.ts";
import { PROJECT_API_PATH, type RunningDev, runningDevs } from "../project/running-dev.ts";
import { deadline } from "../protocol/deadline.ts";
import { UserError } from "../support/user-error.ts";

/** Longer than a save can wait for a running call. */
const REPLY_DEADLINE_MS = deadline("devReply", 120_000);

/** Nothing listens there, or something that is not this dev. */
class DevStoppedError extends UserError {}

function remoteApi({ pid, origin, token }: RunningDev): ProjectApi {
  const name = `mcp-app dev (process ${pid})`;
  const remote =
    <Result>(method: keyof ProjectApi) =>
    async (argument?: unknown): Promise<Result> => {
      const signal = AbortSignal.timeout(REPLY_DEADLINE_MS);
      const headers = { authorization: `Bearer ${token}` };
      const init = { method: "POST", headers, body: JSON.stringify({ method, argument }), signal };
      try {
        const response = await fetch(`${origin}${PROJECT_API_PATH}`, init);
        if (response.ok) return ((await response.json()) as { result: Result }).result;
      } catch {
        if (signal.aborted)
          throw new UserError(`${name} is running on this project, but doesn't answer. Stop it.`, EXIT_UNREACHABLE);
      }
      throw new DevStoppedError(`${name} has stopped. Run this again.`, EXIT_UNREACHABLE);
    };
  return {
    status: remote("status"),
    findings: remote("findings"),
    findFrames: remote("findFrames"),
    placeOf: remote("placeOf"),
  };
}

/** The project as its running dev serves it. Undefined if no dev is running. */
export async function connectToDev(
  folder: string | undefined,
  options: StatusOptions,
): Promise<ServedProject | undefined> {
  const root = findProjectRoot(folder);
  for (const dev of runningDevs(root)) {
    const api = remoteApi(dev);
    // A dev that was killed leaves its record, and its process id may be in use again.
    const status = await api.status(options).catch((error) => {
      if (!(error instanceof DevStoppedError)) throw error;
    });
    if (status?.root !== root) continue;
    if (status.error) {
      const message = `The dev that is running at ${dev.origin} can't serve the project's latest sources:\n${status.error}`;
      throw new UserError(message, EXIT_UNREACHABLE);
    }
    return {
      ...status,
      url: `${dev.origin}/mcp`,
      project: await loadProject(root),
      api,
      isShared: true,
      async close() {},
    };
  }
  return undefined;
}
