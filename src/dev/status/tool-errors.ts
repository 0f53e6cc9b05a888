import type { Finding, Place } from "../../diagnostics/finding.ts";
import { placeIn } from "../upstream/app/stacks.ts";

const MAX_ERRORS = 100;

interface ToolError {
  tool: string;
  message: string;
  place: Place;
}

/** Where tools recently threw. Clients get only an error's message, so findings look up its line here. */
export class ToolErrors {
  #newestFirst: ToolError[] = [];

  add(tool: string, stack: string, root: string): void {
    const message = /^.+?: (.+)/.exec(stack)?.[1];
    const place = placeIn(stack, root);
    if (message && place) this.#newestFirst = [{ tool, message, place }, ...this.#newestFirst].slice(0, MAX_ERRORS);
  }

  placeOf({ subject, errorText }: Finding): Place | undefined {
    return this.#newestFirst.find(({ tool, message }) => tool === subject.name && errorText?.includes(message))?.place;
  }
}
