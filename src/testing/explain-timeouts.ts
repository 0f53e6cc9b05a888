// A test that waits for a broken widget would fail with Playwright's timeout alone, though the widget knows why.
import { type HeadlessView, withProblems } from "../host/headless/headless-view.ts";

/** The methods of a frame or a locator that return a locator, and those that wait. */
const LOCATES = /^(locator|frameLocator|contentFrame|getBy\w+|filter|first|last|nth|and|or)$/;
const WAITS = /^waitFor/;

type Method = (...args: unknown[]) => unknown;

function explain(error: Error, view: HeadlessView): never {
  const { message, stack } = error;
  const explained = withProblems(message, view);
  if (error.name === "TimeoutError")
    Object.assign(error, { message: explained, stack: stack?.replace(message, () => explained) });
  // The runner's own timeout came first, so nobody will see this error.
  else if (view.page.isClosed() && explained !== message)
    console.error(withProblems("A test was still waiting for a widget when it closed.", view));
  throw error;
}

function wrapMethod(owner: object, name: string, view: HeadlessView): Method {
  const method: Method = Reflect.get(owner, name);
  return (...args) => {
    const result = method.apply(owner, args);
    if (result instanceof Promise) return result.catch((error) => explain(error, view));
    return LOCATES.test(name) ? wrapLocator(result as object, view) : result;
  };
}

function wrapLocator(locator: object, view: HeadlessView): object {
  return new Proxy(locator, {
    get(target, name) {
      const value = Reflect.get(target, name);
      const isMethod = typeof value === "function" && typeof name === "string" && name !== "constructor";
      return isMethod ? wrapMethod(target, name, view) : value;
    },
  });
}

/** Makes a wait on the view's frame that times out list the widget's problems. */
export function explainTimeouts(view: HeadlessView): HeadlessView {
  const frames = new WeakSet<object>();
  const original = Object.getOwnPropertyDescriptor(view, "frame")?.get as () => object;
  return Object.defineProperty(view, "frame", {
    // The frame is changed in place, as a test may compare it with one that Playwright gives.
    get() {
      const frame = original();
      if (frames.has(frame)) return frame;
      frames.add(frame);
      for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(frame)))
        if (LOCATES.test(name) || WAITS.test(name)) Reflect.set(frame, name, wrapMethod(frame, name, view));
      return frame;
    },
  });
}
