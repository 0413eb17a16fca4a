// A real authorization server on loopback: authorization-server.js URL [CALLBACK [login]]
//
// A client that registers itself is signed in as "user", who always agrees. With a CALLBACK there
// are two more, whose visitor picks an account: "page" is public, and "app" has a secret.
// With "login", nobody can register, and "app" is the endpoint's own application.
import http from "node:http";
import Provider from "oidc-provider";

const [issuer, callback, login] = process.argv.slice(2);
const { port } = new URL(issuer);
const scope = "notes.read notes.write";
const fixed = [
  { client_id: "page", token_endpoint_auth_method: "none" },
  { client_id: "app", client_secret: "s3cret", grant_types: ["authorization_code", "refresh_token"] },
];
const provider = new Provider(issuer, {
  clients: callback ? fixed.map((client) => ({ ...client, redirect_uris: [client.client_secret && !login ? `${callback}/Forge` : callback] })) : [],
  scopes: ["openid", "offline_access", ...scope.split(" ")],
  claims: { email: ["email", "email_verified"] },
  conformIdTokenClaims: false,
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: `${sub}@example.com`, email_verified: true }) }),
  // A browser shares a host's cookies between its ports.
  cookies: { names: { session: `session-${port}` } },
  issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
  rotateRefreshToken: true,
  // coldcall refreshes a token 30 seconds before it expires.
  ttl: { AccessToken: (_, __, client) => (client.clientId === "app" ? 32 : 3600) },
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: !login },
    revocation: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_, audience) => ({ scope, audience, accessTokenFormat: "jwt" }),
    },
  },
});
provider.on("grant.success", ({ oidc: { params }, body }) => {
  if (params.grant_type === "refresh_token") console.log(`refreshed ${body.refresh_token}`);
});

const CHOICE = `<!doctype html><title>Sign in</title><form>
  <button name="as" value="user">user</button>
  <button name="as" value="other">other</button>
  <button name="as" value="">Refuse</button>`;

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const chooses = fixed.some((client) => client.client_id === params.client_id);
  const accountId = chooses ? new URL(request.url, issuer).searchParams.get("as") : "user";
  if (accountId === null) return response.setHeader("Content-Type", "text/html").end(CHOICE);
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });

  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, params.scope);
  console.log(JSON.stringify(params));
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
http
  .createServer((request, response) =>
    (request.url.startsWith("/interaction/") ? interact : serve)(request, response),
  )
  .listen(port, "127.0.0.1");
