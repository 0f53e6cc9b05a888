// The one place that reads the wording of the MCP SDKs and of the languages' own errors, where they give no code.

/** The spec's code up to 2025-11-25. The TypeScript SDKs send a general one, and Python's sends none. */
const RESOURCE_NOT_FOUND = -32002;

export function isResourceNotFound(error: unknown): boolean {
  const { code, message = "" } = (error ?? {}) as { code?: number; message?: string };
  return code === RESOURCE_NOT_FOUND || /not found|unknown (\w+ )?(resource|ur[il])/i.test(message);
}

/** For the text of an error result. */
export function isInputValidationError(text: string): boolean {
  return text.includes("Input validation error");
}

/** For the text of an error result. */
export function isOutputValidationError(text: string): boolean {
  return /^(MCP error -\d+: )?Output validation error/.test(text);
}

/** For an error that the client throws. */
export function isClientValidationError({ message }: Error): boolean {
  return /^(Structured content does not match|Tool \S+ has an output schema but)/.test(message);
}

/** The Pydantic model that refused a value, in an error result of Python's SDK. */
export function failedPydanticModel(text: string): string | undefined {
  return /^Error executing tool \S+: \d+ validation errors? for (\w+)/.exec(text)?.[1];
}

/** Whether JavaScript or Python itself raised the error, as opposed to a handler that refuses a call. */
export function isLanguageError(text: string): boolean {
  return /^[\w$]+ is not defined$|^\S+ is not a (function|constructor)$|^Cannot read properties of (undefined|null) |: name '\w+' is not defined$/.test(
    text,
  );
}

/** From 2.1, Python's SDK gives a reason only for a refusal. For a crash it names just the tool. */
export function isHiddenCrash(text: string): boolean {
  return /^Error executing tool [^\s:]+$/.test(text);
}

/** Whether a schema library says that JSON Schema can't express a date. */
export function isDateSchemaError(text: string): boolean {
  return /\bDate\b/.test(text);
}

/** For a server's output, or the body of its error. */
export function explainSharedServer(text: string): string | undefined {
  if (!/already connected to a transport/i.test(text)) return undefined;
  return "It uses one McpServer for several connections, which fails whenever requests overlap, as a host's do. Create a new McpServer for each transport: move that code into a function, and call it in the request's handler.";
}
