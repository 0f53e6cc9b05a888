/** The header that admits a request to the pages of dev or inspect, got as a browser on this machine gets it. */
export async function accessHeaders(origin) {
  const response = await fetch(origin);
  await response.text();
  return { cookie: response.headers.get("set-cookie").split(";")[0] };
}
