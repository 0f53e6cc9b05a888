/** OAuth's own grammar, which also keeps a scope from breaking out of a header. */
export const SCOPE = /^[!#-[\]-~]+$/;

/** A client signs in again for exactly the scopes of a challenge, so one that left out those held would lose them. */
export function scopesToAskFor(held: readonly string[], needed: readonly string[]): string[] {
  return [...new Set([...held.filter((scope) => SCOPE.test(scope)), ...needed])];
}
