// Stands in for the card provider, in the tests and in send-charges.js.
import { createHmac } from "node:crypto";

export function sendCharge(serverUrl, charge, secret) {
  const body = JSON.stringify(charge);
  const headers = { "x-signature": createHmac("sha256", secret).update(body).digest("hex") };
  return fetch(new URL("/webhooks/charges", serverUrl), { method: "POST", headers, body });
}
