// Signs in through the official TypeScript client: login.js URL
//
// It prints where a person must go, and reads the URL that they came back to. For each further line
// it spoils its access token, calls again, and prints the result.
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, redirectUrl] = process.argv.slice(2);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript", redirect_uris: [redirectUrl] },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  invalidateCredentials: (scope) => void (scope === "tokens" && delete kept.tokens),
  redirectToAuthorization: (to) => console.log(to.href),
};
const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });

const first = transport();
await new Client({ name: "e2e", version: "0" }).connect(first).catch(() => {});
await first.finishAuth(new URL((await lines.next()).value).searchParams);
const client = new Client({ name: "e2e", version: "0" });
await client.connect(transport());
do {
  const called = client.callTool({ name: "read", arguments: {} });
  await called.then((result) => console.log(result.content[0].text), () => {});
  if (kept.tokens) kept.tokens.access_token = "spoiled";
} while (!(await lines.next()).done);
await client.close();
