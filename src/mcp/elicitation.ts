/** Puts the hub's question about an application to the user, by MCP elicitation in either era of the protocol. */

import { randomUUID } from "node:crypto";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ElicitRequestFormParams,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { QUESTION_TIMEOUT_MS } from "../core/progress.ts";
import { quote } from "../core/text.ts";
import type { CallOptions } from "../hub/connection.ts";
import type { Reply } from "../tools/tool.ts";

type Start = (options: Pick<CallOptions, "signal" | "askUser">) => Promise<Reply>;

const KEY = "allow";

/** The form has a field because Codex, where it is set never to ask, accepts an empty form by itself. */
function questionAbout(app: string): ElicitRequestFormParams {
  const allow = { type: "boolean", title: `Allow ${quote(app, 60)}`, default: true } as const;
  return {
    message: `Let agents use the application ${quote(app, 60)} through Handeye? They can then read all its windows and do whatever you can do in them. Your answer is remembered; "handeye allow --help" shows how to change it.`,
    requestedSchema: { type: "object", properties: { allow }, required: ["allow"] },
  };
}

/** A capability that names no mode means forms. */
function takesForms(capabilities: ClientCapabilities | undefined): boolean {
  const { elicitation } = capabilities ?? {};
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** From 2026-07-28 on, a question ends the request, and the answer comes with a new one. The hub's call lasts through both. */
class ResumableCall {
  readonly reply: Promise<Reply>;
  /** The application that was last asked about. */
  app = "";
  answer: (allowed: boolean | undefined) => void = () => {};
  private readonly controller = new AbortController();
  private onQuestion: (app: string) => void = () => {};

  constructor(start: Start) {
    this.reply = start({
      signal: this.controller.signal,
      askUser: (app) =>
        new Promise((resolve) => {
          this.app = app;
          this.answer = resolve;
          this.onQuestion(app);
        }),
    });
  }

  /** Gives the reply, or the application that the hub asks about next. */
  async next(signal: AbortSignal): Promise<Reply | string> {
    const cancel = (): void => this.controller.abort();
    signal.addEventListener("abort", cancel);
    if (signal.aborted) cancel();
    const question = new Promise<string>((resolve) => {
      this.onQuestion = resolve;
    });
    return Promise.race([this.reply, question]).finally(() => signal.removeEventListener("abort", cancel));
  }
}

/** The calls of one client that wait for its user's answer. */
export class Elicitations {
  private readonly waiting = new Map<string, ResumableCall>();
  /**
   * Codex declines by itself where it may not ask, and in Claude Code a stray Enter does. So a declined form is not
   * stored as the user's answer. It only stops this client from asking about that application again.
   */
  private readonly declined = new Set<string>();

  async run(
    server: Server,
    { mcpReq }: ServerContext,
    signal: AbortSignal,
    startCall: Start,
  ): Promise<Reply | InputRequiredResult> {
    const start: Start = ({ askUser, ...options }) =>
      startCall({
        ...options,
        askUser: askUser && (async (app) => (this.declined.has(app) ? undefined : askUser(app))),
      });
    const declared = (mcpReq.envelope as Record<string, ClientCapabilities> | undefined)?.[
      CLIENT_CAPABILITIES_META_KEY
    ];
    if (!takesForms(declared ?? server.getClientCapabilities())) return start({ signal });
    if (!declared) {
      const askUser = (app: string): Promise<boolean | undefined> =>
        mcpReq
          .send({ method: "elicitation/create", params: questionAbout(app) }, { signal, timeout: QUESTION_TIMEOUT_MS })
          .then(
            (response) => this.answerOf(app, response),
            () => undefined,
          );
      return start({ signal, askUser });
    }

    const state = mcpReq.requestState<string>();
    const call = state === undefined ? new ResumableCall(start) : this.waiting.get(state);
    if (!call) return { text: "error: That question is no longer open. Make the call again.", isError: true };
    const response = inputResponse(mcpReq.inputResponses, KEY);
    if (state !== undefined && this.waiting.delete(state))
      call.answer(response.kind === "elicit" ? this.answerOf(call.app, response) : undefined);
    const next = await call.next(signal);
    if (typeof next !== "string") return next;
    const requestState = randomUUID();
    this.waiting.set(requestState, call);
    setTimeout(() => this.waiting.delete(requestState), QUESTION_TIMEOUT_MS).unref();
    return inputRequired({ inputRequests: { [KEY]: inputRequired.elicit(questionAbout(next)) }, requestState });
  }

  private answerOf(
    app: string,
    { action, content }: { action: string; content?: Record<string, unknown> },
  ): boolean | undefined {
    if (action === "decline") this.declined.add(app);
    return action === "accept" ? (content?.allow ?? true) === true : undefined;
  }
}
