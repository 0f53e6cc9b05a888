// Tells what the user set off from what a new version does by itself. Until the user touches the page, all is the
// save's doing. So is a timer that was set until then, whenever it fires.
import { nextTask } from "./next-task.ts";

const TOUCHES = ["pointerdown", "click", "keydown", "beforeinput", "wheel", "drop"];
/** A timer may set state, which a framework renders in the next task, and whose effects run in the one after. */
const FOLLOW_UP_TASKS = 3;
/** A debounce may set its timer again. A loop does so for ever, and must come to serve the user. */
const MOST_REARMS = 3;

interface Cause {
  isUsers: boolean;
  rearms: number;
}

let isTouched = false;
/** Set while a timer, or what it started, is running. */
let running: Cause | undefined;

export function isUsersDoing(): boolean {
  return running?.isUsers ?? isTouched;
}

export function hasBeenTouched(): boolean {
  return isTouched;
}

export function noteTouch(): void {
  isTouched = true;
  running = undefined;
}

export function noteSave(): void {
  isTouched = false;
}

export function trackTouches(): void {
  for (const type of TOUCHES)
    addEventListener(type, (event) => event.isTrusted && noteTouch(), { capture: true, passive: true });
}

async function runAs(cause: Cause): Promise<void> {
  running = cause.isUsers === isTouched ? undefined : cause;
  for (let task = 0; task < FOLLOW_UP_TASKS && running === cause; task++) await nextTask();
  if (running === cause) running = undefined;
}

/** Call before any library can take its own reference to `setTimeout`. */
export function trackTimers(): void {
  const nativeSetTimeout = window.setTimeout;
  function setTimeout(handler: TimerHandler, ms?: number, ...args: unknown[]): number {
    if (typeof handler !== "function") return nativeSetTimeout(handler, ms);
    const cause: Cause =
      running && running.rearms < MOST_REARMS
        ? { isUsers: running.isUsers, rearms: running.rearms + 1 }
        : { isUsers: isTouched, rearms: 0 };
    return nativeSetTimeout(() => {
      void runAs(cause);
      handler.apply(window, args);
    }, ms);
  }
  Object.assign(window, { setTimeout });
}
