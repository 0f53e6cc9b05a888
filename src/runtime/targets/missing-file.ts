/** A line to add to an error if it is about a missing file, since a build ships only declared files. Otherwise "". */
export function missingFileHint(error: unknown): string {
  const { code, syscall, cause } = Object(error) as NodeJS.ErrnoException;
  const isMissing = code === "ENOENT" ? !syscall?.startsWith("spawn") : Object(cause).code === "ENOENT";
  return isMissing
    ? '\nIf that is a file of the project, add it to "include" in mcp-app.config.ts and build again. A path made from import.meta.url or __dirname counts from its own module.'
    : "";
}
