/** HTTP to one run of one app. It follows no redirect and uses no proxy. */

import { Agent, type ClientRequest, type RequestOptions, request } from "node:http";
import { urlToHttpOptions } from "node:url";
import { codeOf, DeadlinePassed, DeliveryUnknown, HandeyeError } from "../../core/errors.ts";
import { isRecord, type JsonObject, parseJson } from "../../core/json.ts";
import type { Progress } from "../../core/progress.ts";
import { quote } from "../../core/text.ts";
import type { Endpoint } from "./discovery.ts";

const LARGEST_REPLY = 5_000_000;

/** Nothing listens there, or something else than the app that wrote the file. */
export class NotRunning extends HandeyeError {
  constructor(name: string) {
    super(`${quote(name, 80)} is not running; start it, and try again`);
  }
}

export interface Health {
  bridgeVersion: number;
  version?: string;
}

export interface Response {
  status: number;
  body?: JsonObject;
  isTooLarge?: boolean;
}

/** The connection was made, and broke. */
class LineCut extends Error {}

const agent = new Agent({ keepAlive: true, timeout: 4000 });

export class Bridge {
  private readonly address: RequestOptions;

  constructor(readonly endpoint: Endpoint) {
    this.address = urlToHttpOptions(new URL(endpoint.origin));
  }

  async health(progress: Progress): Promise<Health> {
    const { body } = await this.read("/health", progress);
    if (body?.ok !== true) throw new NotRunning(this.endpoint.name);
    return {
      bridgeVersion: typeof body.version === "number" ? body.version : (this.endpoint.version ?? 1),
      version: typeof body.appVersion === "string" ? body.appVersion : undefined,
    };
  }

  async get(route: string, progress: Progress): Promise<JsonObject> {
    const { status, body, isTooLarge } = await this.read(route, progress);
    if (body?.ok === true) return body;
    const name = quote(this.endpoint.name, 80);
    if (status === 401)
      throw new HandeyeError(`${name} refuses the token in its discovery file, which may be stale; restart the app`);
    const cause = isTooLarge
      ? "over 5 MB"
      : typeof body?.error === "string"
        ? quote(body.error, 200)
        : `HTTP ${status}`;
    throw new HandeyeError(`${name} does not give its state (${cause}); try again once its window is up`);
  }

  /** Sent once, and never given up on: an app carries a call out whether or not anyone still listens. */
  post(route: string, json: string): Promise<Response> {
    return this.send(route, json).catch((error) => {
      throw error instanceof LineCut
        ? new DeliveryUnknown("the app ended or cut the connection before it answered; look before you repeat it")
        : error;
    });
  }

  private async read(route: string, progress: Progress): Promise<Response> {
    const open = new Set<ClientRequest>();
    const send = (): Promise<Response> => this.send(route, undefined, (outgoing) => open.add(outgoing));
    // The app may have just closed a connection that we had kept.
    const reading = send().catch((error) =>
      error instanceof LineCut && open.size > 0 ? send() : Promise.reject(error),
    );
    try {
      return await progress.race(reading, "");
    } catch (error) {
      for (const outgoing of open) outgoing.destroy();
      open.clear();
      if (error instanceof LineCut) throw new NotRunning(this.endpoint.name);
      if (!(error instanceof DeadlinePassed)) throw error;
      throw new DeadlinePassed(
        `${quote(this.endpoint.name, 80)} does not answer; it may be asking its user something, so try again after that`,
      );
    }
  }

  private send(route: string, json?: string, onSent?: (outgoing: ClientRequest) => void): Promise<Response> {
    const { name, token } = this.endpoint;
    const headers = {
      // The port of a stale file may be another program's by now.
      ...(route !== "/health" && { authorization: `Bearer ${token}` }),
      ...(json !== undefined && { "content-type": "application/json" }),
    };
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void =>
        reject(codeOf(error) === "ECONNREFUSED" ? new NotRunning(name) : new LineCut());
      const { hostname: host, port } = this.address;
      const method = json === undefined ? "GET" : "POST";
      const outgoing = request({ host, port, path: route, method, headers, agent }, (incoming) => {
        const status = incoming.statusCode as number;
        let text = "";
        incoming.setEncoding("utf8").on("error", fail);
        incoming.on("data", (chunk: string) => {
          text += chunk;
          if (text.length <= LARGEST_REPLY) return;
          resolve({ status, isTooLarge: true });
          outgoing.destroy();
        });
        incoming.on("end", () => {
          const body = parseJson(text);
          resolve({ status, body: isRecord(body) ? body : undefined });
        });
      });
      outgoing.on("error", fail).end(json);
      onSent?.(outgoing);
    });
  }
}
