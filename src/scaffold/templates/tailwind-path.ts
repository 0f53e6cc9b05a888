/** Tailwind 4.3's resolver takes a "#" in a path for a URL fragment, and then fails with a message about null bytes. */
export function tailwindPathWarning(root: string): string | undefined {
  if (!root.includes("#")) return undefined;
  return `Tailwind cannot load its styles from a path with "#" in it. Rename or move ${root}.`;
}
