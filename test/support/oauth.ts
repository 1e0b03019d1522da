/** An authorization server on the official SDK's router, which checks clients, redirects and PKCE; and an MCP server that trusts it. */

import { randomUUID } from "node:crypto";
import { InvalidGrantError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthServerProvider } from "@modelcontextprotocol/sdk/server/auth/provider.js";
import { mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import type { OAuthClientInformationFull } from "@modelcontextprotocol/sdk/shared/auth.js";
import express from "express";
import { listen, startServer } from "./mcp-server.ts";
import { present } from "./present.ts";

export async function startProtectedServer({ registers = true } = {}) {
  const app = express();
  const issuer = await listen(app);
  const clients = new Map<string, OAuthClientInformationFull>();
  const codes = new Map<string, string>();
  const [accessTokens, refreshTokens] = [new Set<string>(), new Set<string>()];
  const grants: { grant: string; resource?: string }[] = [];
  const state = { clients, accessTokens, refreshTokens, grants, isDenying: false };
  const register = (client: OAuthClientInformationFull) => {
    clients.set(client.client_id, client);
    return client;
  };
  const issue = (grant: string, resource?: URL) => {
    const tokens = { access_token: `at-${randomUUID()}`, refresh_token: `rt-${randomUUID()}`, token_type: "Bearer" };
    accessTokens.add(tokens.access_token);
    refreshTokens.add(tokens.refresh_token);
    state.grants.push({ grant, resource: resource?.href });
    return tokens;
  };
  const provider: OAuthServerProvider = {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: registers ? register : undefined,
    },
    async authorize(_client, { redirectUri, state: given = "", codeChallenge }, response) {
      const code = randomUUID();
      codes.set(code, codeChallenge);
      const answer: Record<string, string> = state.isDenying ? { error: "access_denied" } : { code };
      response.redirect(`${redirectUri}?${new URLSearchParams({ ...answer, state: given, iss: `${issuer.origin}/` })}`);
    },
    challengeForAuthorizationCode: async (_client, code) => present(codes.get(code), "the code's challenge"),
    exchangeAuthorizationCode: async (_client, _code, _verifier, _redirect, resource) => issue("code", resource),
    async exchangeRefreshToken(_client, token, _scopes, resource) {
      if (!refreshTokens.delete(token)) throw new InvalidGrantError("Used or revoked");
      return issue("refresh", resource);
    },
    verifyAccessToken: () => Promise.reject(new Error("The MCP server checks its tokens itself")),
  };
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(issuer.origin) }));

  const server: Awaited<ReturnType<typeof startServer>> = await startServer({
    guard({ url, headers }, response) {
      const metadata = { resource: server.url, authorization_servers: [`${issuer.origin}/`] };
      if (url === "/metadata")
        return response.setHeader("content-type", "application/json").end(JSON.stringify(metadata));
      if (accessTokens.has(headers.authorization?.replace("Bearer ", "") ?? "")) return false;
      return response
        .writeHead(401, { "www-authenticate": `Bearer resource_metadata="${server.origin}/metadata"` })
        .end();
    },
  });
  const closeServer = server.close;
  return Object.assign(server, { issuer, auth: state, close: () => [closeServer(), issuer.close()] });
}
