/** Where the SDK's OAuth flow keeps what it learns. */

import type { OAuthClientProvider } from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/client";
import { type Grant, type HttpServer, serverStore } from "./store.ts";

export interface GrantKeeper {
  read(): Grant | undefined;
  change(change: (grant: Grant) => Partial<Grant>): Promise<void>;
}

/** A person who can sign in. */
export interface SignIn {
  state: string;
  visit(url: URL): Promise<void>;
}

/** It reads the file each time, since another process may have refreshed the tokens. */
export function savedGrant(home: string, { name, url }: HttpServer): GrantKeeper {
  const store = serverStore(home);
  // The name may have been given to another server meanwhile.
  const isOurs = (server: { name: string }): server is HttpServer =>
    server.name === name && "url" in server && server.url === url;
  return {
    read: () => (store.read().find(isOurs) as HttpServer | undefined)?.oauth,
    change: (change) =>
      store.change((servers) =>
        servers.map((server) =>
          isOurs(server) && server.oauth ? { ...server, oauth: { ...server.oauth, ...change(server.oauth) } } : server,
        ),
      ),
  };
}

/** With nobody to sign in, it only refreshes. */
export function oauthProvider(keeper: GrantKeeper, signIn?: SignIn): OAuthClientProvider {
  const redirectUrl = keeper.read()?.redirectUrl ?? "";
  const save = (part: keyof Grant) => (value: object) => keeper.change(() => ({ [part]: value }));
  let verifier = "";
  let lastTokens: Grant["tokens"];
  return {
    redirectUrl,
    sdkLogger: {},
    clientMetadata: {
      client_name: "Handeye",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    state: () => signIn?.state ?? "",
    clientInformation() {
      const client = keeper.read()?.client;
      if (!client && !signIn) throw new UnauthorizedError();
      return client as never;
    },
    saveClientInformation: save("client"),
    tokens() {
      lastTokens = keeper.read()?.tokens;
      return lastTokens as never;
    },
    saveTokens: save("tokens"),
    discoveryState: () => keeper.read()?.discovery as never,
    saveDiscoveryState: save("discovery"),
    saveCodeVerifier(given) {
      verifier = given;
    },
    codeVerifier: () => verifier,
    redirectToAuthorization: (url) => signIn?.visit(url),
    invalidateCredentials: (scope) =>
      keeper.change(({ tokens }) => ({
        ...((scope === "all" || scope === "client") && { client: undefined }),
        // Ours may be refused only because another process has just traded them for these.
        ...((scope === "all" || scope === "tokens") &&
          tokens?.access_token === lastTokens?.access_token && { tokens: undefined }),
      })),
  };
}
