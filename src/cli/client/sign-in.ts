/** The part of OAuth that needs a person. The SDK does the rest: discovery, registration and PKCE. */

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { OAuthClientProvider } from "@modelcontextprotocol/client";
import { codeOf, HandeyeError, messageOf } from "../../core/errors.ts";
import { Progress } from "../../core/progress.ts";
import { quote } from "../../core/text.ts";
import { ServerFailure } from "../../core/views.ts";
import type { ServerConnection } from "../../servers/connection.ts";
import { oauthProvider } from "../../servers/oauth.ts";
import type { Grant } from "../../servers/store.ts";
import type { HttpTransport } from "../../servers/transports.ts";

const PERSON_MS = 300_000;

export interface SignInFlags {
  clientId?: string;
  clientSecret?: string;
  callbackPort?: number;
  open?: boolean;
}

/** The address is printed in any case, so a failure here costs nothing. */
async function openInBrowser(url: string): Promise<void> {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (BROWSER)
    spawn(BROWSER, [url], { stdio: "ignore", detached: true })
      .on("error", () => {})
      .unref();
  else if (process.platform !== "linux" || DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME)
    await import("open").then(({ default: open }) => open(url)).catch(() => {});
}

/** Any page can send the browser here, so only the answer with our `state` ends the wait. */
function callbackAt(listener: Server, state: string): Promise<URLSearchParams> {
  return new Promise((resolve) =>
    listener.on("request", ({ url = "" }, response) => {
      const { pathname, searchParams } = URL.parse(url, "http://callback") ?? {};
      const isOurs = pathname === "/callback" && searchParams?.get("state") === state;
      response.writeHead(isOurs ? 200 : 400, { "content-type": "text/plain; charset=utf-8", connection: "close" });
      response.end(
        isOurs
          ? "You can close this page, and go back to the terminal."
          : "This is not the sign-in that Handeye waits for.",
      );
      if (isOurs) resolve(searchParams as URLSearchParams);
    }),
  );
}

/** `greet` meets the server's refusal, which starts the flow, and is tried again after it. */
export async function signIn<T>(
  connection: ServerConnection,
  greet: (auth: OAuthClientProvider) => Promise<T>,
  { clientId, clientSecret, callbackPort = 0, open }: SignInFlags,
): Promise<{ grant: Grant; result: T }> {
  const listener = createServer();
  await once(listener.listen(callbackPort, "127.0.0.1"), "listening").catch((error) => {
    throw new HandeyeError(
      `Port ${callbackPort} cannot be used (${codeOf(error)}). Free it, or give another --callback-port.`,
    );
  });
  const state = randomBytes(24).toString("base64url");
  const callback = callbackAt(listener, state);
  const grant: Grant = {
    redirectUrl: `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`,
    client: clientId ? { client_id: clientId, client_secret: clientSecret } : undefined,
  };
  let isAsked = false;
  const visit = async (url: URL): Promise<void> => {
    if (isAsked) return;
    if (!/^https?:$/.test(url.protocol)) throw new Error("its authorization endpoint is no web address");
    isAsked = true;
    console.error(`To sign in to ${connection.name}, open:\n${url.href}`);
    if (open) await openInBrowser(url.href);
  };
  const keeper = {
    read: () => grant,
    change: async (change: (now: Grant) => object) => void Object.assign(grant, change(grant)),
  };
  const auth = oauthProvider(keeper, { state, visit });
  const failure = (cause: string): ServerFailure =>
    new ServerFailure(
      "unauthorized",
      `${connection.name} asks for a sign-in (HTTP 401), and that has failed: ${cause}`,
    );
  try {
    const refusal = await greet(auth).then(
      () => undefined,
      () => connection.lastError,
    );
    if (!isAsked)
      throw failure(
        `${quote(messageOf(refusal), 200)}. If it takes a key, give -H "Authorization: Bearer …"; if it registers no clients, --client-id.`,
      );
    const params = await new Progress(new AbortController().signal, PERSON_MS)
      .race(callback, "")
      .catch(() => Promise.reject(failure("nobody came back in 5 minutes. Try again.")));
    if (params.has("error"))
      throw failure(
        `${quote([params.get("error"), params.get("error_description")].join(" ").trim(), 200)}. Try again.`,
      );
    await (connection.transport as HttpTransport)
      .finishAuth(params)
      .catch((error) => Promise.reject(failure(`${quote(messageOf(error), 200)}. Try again.`)));
    return { grant, result: await greet(auth) };
  } finally {
    listener.close().closeIdleConnections();
  }
}
