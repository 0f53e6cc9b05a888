import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { serve } from "../limits/support.js";

export const RESOURCE = "https://notes.example.com/mcp";
export const bearer = (token) => ({ authorization: `Bearer ${token}` });

export async function newKey(kid) {
  const { privateKey, publicKey } = await generateKeyPair("ES256");
  return { kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
}

/** An OpenID issuer on loopback, under a path as a Keycloak realm is. It publishes `keys`, and signs with the first. */
export async function startIssuer() {
  const issuer = { keys: [await newKey("first")], isDown: false, requests: 0 };
  const origin = await serve((req, res) => {
    issuer.requests++;
    const documents = {
      "/realm/.well-known/openid-configuration": { issuer: issuer.url, jwks_uri: `${issuer.url}/keys` },
      "/realm/keys": { keys: issuer.keys.map(({ jwk }) => jwk) },
    };
    res.writeHead(issuer.isDown ? 500 : documents[req.url] ? 200 : 404).end(JSON.stringify(documents[req.url]));
  });
  issuer.url = `${origin}/realm`;
  issuer.claims = (claims) => ({
    iss: issuer.url,
    aud: RESOURCE,
    sub: "ada",
    scope: "mcp",
    exp: Math.floor(Date.now() / 1000) + 3600,
    ...claims,
  });
  issuer.sign = (claims, { kid, privateKey } = issuer.keys[0]) =>
    new SignJWT(issuer.claims(claims)).setProtectedHeader({ alg: "ES256", kid }).sign(privateKey);
  return issuer;
}
