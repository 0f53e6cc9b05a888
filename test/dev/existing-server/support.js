import { delimiter, dirname } from "node:path";
import { installed } from "../../outside/hosts/installed.js";

/** A Python with the official SDK. */
export const python = installed("Python's MCP SDK", ".cache/python/bin/python3");

/** An environment in which `python3` is that one. */
export const withPython = { PATH: dirname(python) + delimiter + process.env.PATH };
