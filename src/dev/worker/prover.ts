// The process in which a build tries its output. It loads no SDK, as the output brings its own.
import { pathToFileURL } from "node:url";
import { inspect } from "../../runtime/mcp/inspect.ts";
import { PROOF, proofHolder } from "../../runtime/mcp/proof.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { describeError, obeyParent, send } from "./send.ts";

/** The built server hands over its app in place of serving it, so that it needs no port and no token. */
function loadBuild(file: string, projectUrl: string | undefined): Promise<Runtime> {
  return new Promise((resolve, reject) => {
    function take(loading: Promise<Runtime>): Promise<never> {
      resolve(loading);
      return new Promise(() => {});
    }
    proofHolder[PROOF] = { projectUrl, take };
    import(pathToFileURL(file).href).catch(reject);
  });
}

/** Starts the output of `mcp-app build`, and asks it what it serves. */
async function tryBuild(file: string, projectUrl: string | undefined): Promise<void> {
  try {
    const runtime = await loadBuild(file, projectUrl);
    // A factory that gives one server twice fails only the second time.
    await runtime.createServer({ era: "legacy", neededTools: [] });
    send({ type: "tried-build", inspection: await inspect(runtime) });
  } catch (error) {
    // The build has its own copy of that class.
    const isSetupError = error instanceof Error && error.name === "SetupError";
    send({ type: "tried-build", cause: isSetupError ? error.message : describeError(error) });
  }
}

obeyParent((message) => message.type === "try-build" && tryBuild(message.file, message.projectUrl));
