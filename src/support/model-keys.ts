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

export function hiddenKeyAdvice(name: string): string {
  const fix = `If it needs one, set ${name} in .env, to its own key or to $${name}.`;
  return `Your server doesn't get the ${name} of your shell. ${fix}`;
}

/** Lines to add to the error of a server that didn't start, if what it printed names a hidden key. */
export function hiddenKeyNotes(serverOutput: string): string {
  const named = [...hidden.keys()].filter((name) => serverOutput.includes(name));
  return named.map((name) => `\n${hiddenKeyAdvice(name)}`).join("");
}
