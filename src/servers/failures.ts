/** What an error of the SDK's means to the user. */

import {
  InsufficientScopeError,
  OAuthClientFlowError,
  OAuthError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { codeOf, HandeyeError, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { ServerFailure } from "../core/views.ts";
import { type SavedServer, showAddress } from "./store.ts";

/** The HTTP status behind an error, of either transport. */
export function statusOf(error: unknown): number | undefined {
  const { status, code, data, cause } = (error ?? {}) as {
    status?: unknown;
    code?: unknown;
    data?: unknown;
    cause?: unknown;
  };
  const found = [status, code].find((value) => typeof value === "number" && value >= 300 && value < 600);
  return (found as number | undefined) ?? ((data ?? cause) ? statusOf(data ?? cause) : undefined);
}

function systemCodeOf(error: unknown): string | undefined {
  const { cause, data } = (error ?? {}) as { cause?: unknown; data?: { cause?: unknown } };
  const code = codeOf(error);
  if (typeof code === "string" && /^(E[A-Z]+$|EAI_|ERR_|UND_)|CERT/.test(code)) return code;
  return (cause ?? data?.cause) ? systemCodeOf(cause ?? data?.cause) : undefined;
}

export function nameOf(server: SavedServer): string {
  return "url" in server && !server.name ? showAddress(server.url) : server.name;
}

function isUnauthorized(error: unknown): boolean {
  if (error instanceof ProtocolError) return false;
  const kinds = [UnauthorizedError, OAuthError, OAuthClientFlowError, InsufficientScopeError];
  return kinds.some((kind) => error instanceof kind) || statusOf(error) === 401 || statusOf(error) === 403;
}

/** `lastWords` are what a stdio server wrote to its standard error. */
export function failureOf(error: unknown, server: SavedServer, lastWords: string): HandeyeError {
  if (error instanceof HandeyeError) return error;
  const name = nameOf(server);
  const said = quote(messageOf(error), 300);
  if (isUnauthorized(error)) {
    const advice = server.name
      ? `The user signs in with: handeye client connect ${name}`
      : 'Send a header, as in -H "Authorization: Bearer …", or sign in with: handeye client connect NAME URL';
    return new ServerFailure("unauthorized", `${name} refuses us (HTTP ${statusOf(error) ?? 401}). ${advice}`);
  }
  if (error instanceof ProtocolError)
    return new HandeyeError(`${name} answers with an error: ${said}. Check the request.`);
  if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult)
    return new HandeyeError(`${name} gives an answer that breaks the protocol: ${said}. Mend the server.`);

  const isLate = (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) || /timed? ?out/i.test(said);
  const status = statusOf(error);
  const cause = isLate ? "no answer in time" : status ? `HTTP ${status}` : (systemCodeOf(error) ?? said);
  const advice =
    "url" in server
      ? `Check that it runs at ${showAddress(server.url)}.`
      : `${lastWords ? `Its last words were ${quote(lastWords)}. ` : ""}Check that ${quote(server.command)} serves MCP on stdio.`;
  return new ServerFailure("unreachable", `${name} cannot be reached (${cause}). ${advice}`);
}
