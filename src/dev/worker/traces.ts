// What a version can leave behind in its process. compiler/plain-code.ts rules out the traces that don't show here.

type Properties = Map<PropertyKey, PropertyDescriptor>;

/** Writes to our own streams, and closing handles, which end by themselves. */
const PASSING = /Write|Shutdown|CloseReq/;

function propertiesOf(object: object): Properties {
  return new Map(Reflect.ownKeys(object).map((key) => [key, Object.getOwnPropertyDescriptor(object, key) ?? {}]));
}

/** The globals and their prototypes, but not those that Node has yet to load. */
function sharedObjects(): object[] {
  const globals = [...propertiesOf(globalThis).values()].map(({ value }) => value);
  const all = [globalThis, process, process.env, ...globals, ...globals.map((value) => value?.prototype)];
  return [...new Set(all)].filter((value) => value === Object(value));
}

function isUnchanged(object: object, before: Properties): boolean {
  const keys = Reflect.ownKeys(object);
  return (
    keys.length === before.size &&
    keys.every((key) => {
      const old = before.get(key);
      // Node loads some globals at their first use, and then puts a value in the getter's place.
      return old && (old.get || Object.is(old.value, Object.getOwnPropertyDescriptor(object, key)?.value));
    })
  );
}

/** Timers, sockets, children and the like, the listeners on `process`, and the working folder. */
function holdings(): string {
  const emitter: NodeJS.EventEmitter = process;
  const listeners = emitter.eventNames().map((name) => [String(name), emitter.listenerCount(name)]);
  const resources = process.getActiveResourcesInfo().filter((kind) => !PASSING.test(kind));
  return JSON.stringify([resources.sort(), listeners, process.cwd()]);
}

/** Notes the state of the process. The function that it gives tells whether anything has changed since. */
export function watchTraces(): () => boolean {
  // Node opens these at their first use.
  void [process.stdout, process.stderr];
  const held = holdings();
  const objects = sharedObjects().map((object) => ({ object, before: propertiesOf(object) }));
  return () => holdings() !== held || !objects.every(({ object, before }) => isUnchanged(object, before));
}
