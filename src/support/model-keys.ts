const KEY_VARIABLES = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "MCP_APP_MODEL_KEY"];

const hidden = new Map<string, string>();

/** Takes the model's API keys out of the environment, so that no child process inherits them, whoever starts it. */
export function hideModelKeys(): void {
  for (const name of KEY_VARIABLES) {
    const key = process.env[name];
    if (key) hidden.set(name, key);
    delete process.env[name];
  }
}

/** The keys that `hideModelKeys` took, by variable. */
export const hiddenModelKeys: ReadonlyMap<string, string> = hidden;
