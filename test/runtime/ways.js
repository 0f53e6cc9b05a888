import { buildAlone, devStdio } from "../support/apps.js";
import { CLIENT_KINDS } from "../support/clients.js";
import { startBuilt, startDev } from "../support/process.js";

export const WAY_NAMES = ["dev over HTTP", "dev over stdio", "build over HTTP", "build over stdio"];

/** The four ways to serve a project, with one build between them. Each returns a target for `connect`. */
export function waysOf(project) {
  let file;
  const built = () => (file ??= buildAlone(project));
  return {
    built,
    "dev over HTTP": async () => (await startDev(project.root, ["--no-live"])).url,
    "dev over stdio": () => devStdio(project, ["--no-live"]),
    "build over HTTP": async () => (await startBuilt(await built())).url,
    "build over stdio": async () => ({ command: process.execPath, args: [await built(), "--stdio"] }),
  };
}

/** Over stdio each client starts a server, so there is one for each protocol era. */
export const kindsFor = (way) => (way.endsWith("HTTP") ? CLIENT_KINDS : ["modern", "v1"]);
