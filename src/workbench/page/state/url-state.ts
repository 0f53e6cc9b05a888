/** The address that the page was opened with. Anyone can write a link, so each part is checked before use. */
export const initialParams = new URLSearchParams(location.search);

const WRITE_DELAY_MS = 100;
/** Node refuses a request whose address and headers pass 16 kB. */
const MAX_VALUE = 6000;

let timer: ReturnType<typeof setTimeout> | undefined;

export function writeUrl(values: Record<string, string | undefined>): void {
  const kept = Object.entries(values).filter(([, value]) => value && encodeURIComponent(value).length <= MAX_VALUE);
  const query = String(new URLSearchParams(kept as string[][]));
  // Browsers limit how often the address may change, and typing would pass that.
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(null, "", query ? `?${query}` : location.pathname), WRITE_DELAY_MS);
}
