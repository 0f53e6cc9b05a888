// Where a widget finds the files that are too large to inline.

/** Their folder: in dist, and under the public URL. */
export const FILES_FOLDER = "widget-files";
/** By its ending, as the app may be mounted under a prefix. */
const FILE_PATH = new RegExp(`/${FILES_FOLDER}/([\\w-]+\\.[a-f\\d]{12}(?:\\.\\w+)?)$`);

export function filesUrl(serverUrl: string): string {
  return `${serverUrl}/${FILES_FOLDER}/`;
}

export function servedNameIn(pathname: string): string | undefined {
  return FILE_PATH.exec(pathname)?.[1];
}
