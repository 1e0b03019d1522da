/** Loopback stand-ins for Jev and for an OpenAI-compatible service. They refuse what the real ones refuse. */

import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Ajv } from "ajv";
import { portOf } from "./ports.ts";
import { present } from "./present.ts";

type Service = keyof typeof KEYS;
type Answer = [status: number, body: unknown, headers?: OutgoingHttpHeaders];

/** What a model is shown of the screen and of the run so far. */
interface Screen {
  goal: string;
  operations: string[];
  page: { text: string };
  elements: {
    index: string;
    label: string;
    context?: string;
    operations: string[];
    value?: string;
    checked?: boolean;
    expanded?: boolean;
    options?: Record<string, string>;
  }[];
  recent_actions: { action: string; text?: string; page_changed?: boolean }[];
}

interface Thought {
  operation: string;
  target?: string;
  text?: string;
  evidence?: string;
  isMet?: boolean;
}

export type Mind = (screen: Screen) => Thought;
export type Rule = [operation: string, label?: string, text?: string];

interface JevQuestion {
  type: string;
  criteria?: Record<string, unknown>;
  instructions: { goal: string };
}

interface JevRequest {
  model: string;
  state: Omit<Screen, "goal" | "operations">;
  questions: Record<string, JevQuestion>;
}

interface Schema {
  type: string;
  properties: Record<string, unknown>;
  required: string[];
  additionalProperties?: boolean;
}

interface Message {
  role: string;
  content: string;
}

interface ChatRequest {
  model: string;
  messages: Message[];
  response_format?: { type: "json_object" } | { type: "json_schema"; json_schema: { name: string; schema: Schema } };
}

type Completion = string | { content: string; finish_reason?: string };

interface Tokens {
  used: number;
  most: number;
}

interface SeenRequest {
  service: Service;
  raw: string;
  body: JevRequest | ChatRequest;
  headers: IncomingHttpHeaders;
  at: number;
}

/** What a test may read and set. `reset` puts it back. */
interface State {
  requests: SeenRequest[];
  tokens: number;
  delayMs: number;
  mostTokens: number;
  isKeyless: boolean;
  isConstrained: boolean;
  intercept(seen: SeenRequest): Answer | undefined | Promise<Answer | undefined>;
  mind: Mind;
  reader(input: unknown, messages: Message[]): Completion;
}

export interface Models extends State, Record<"chatEnv" | "jevAloneEnv" | "jevEnv", Record<string, string>> {
  reset(): void;
  close(): void;
}

const KEYS = { jev: "jev-key-for-tests", chat: "chat-key-for-tests" };
const ROUTES: Record<string, Service> = { "/v1/systemone": "jev", "/v1/chat/completions": "chat" };
const CHARACTERS_PER_TOKEN = 3;
const tokensIn = (body: string) => Math.ceil(Buffer.byteLength(body) / CHARACTERS_PER_TOKEN);

/**
 * A mind that goes by the screen alone. It is done once `doneText` shows. Until then it takes the first rule that
 * is not met and whose element is there. A rule is `[operation, label, text]`; `label` may be `name in context`.
 */
export function following(rules: Rule[], doneText: string): Mind {
  return ({ page, elements, operations, recent_actions: recent }) => {
    if (page.text.includes(doneText)) return { operation: "DONE", evidence: doneText };
    for (const [operation, wanted, value] of rules) {
      if (!operations.includes(operation)) continue;
      if (wanted === undefined) return { operation };
      const [label = "", context = ""] = wanted.split(" in ");
      const element = elements.find(
        (each) => each.label === label && (each.context ?? "").includes(context) && each.operations.includes(operation),
      );
      const wasTyped = recent.some((step) => step.text === value && step.action.includes(label) && step.page_changed);
      const isMet =
        element?.checked || (value !== undefined && (element?.value === value || (element?.value && wasTyped)));
      if (!element || isMet || element.expanded) continue;
      const target = element.options
        ? Object.entries(element.options).find(([, option]) => option === value)?.[0]
        : element.index;
      if (target) return { operation, target, text: value };
    }
    return { operation: "BLOCKED" };
  };
}

function jevFault({ model, state, questions }: JevRequest, tokens: Tokens): Answer | undefined {
  const invalid = (msg: string): Answer => [422, { detail: [{ type: "value_error", loc: ["body"], msg }] }];
  if (typeof model !== "string" || state === undefined) return invalid("model and state are required");
  if (Object.keys(questions ?? {}).length === 0) return invalid("questions must not be empty");
  for (const { type, criteria } of Object.values(questions)) {
    if (!["choice", "noul", "score"].includes(type)) return invalid("unknown type of question");
    const count = Object.keys(criteria ?? {}).length;
    if (type === "choice" && (count < 1 || count > 255))
      return [400, { detail: { error_type: "api_usage_error", message: "A choice takes 1 to 255 options" } }];
  }
  return tokens.used > tokens.most ? [400, { detail: { error_type: "max_tokens_exceeded" } }] : undefined;
}

function answerJev({ state, questions }: JevRequest, mind: Mind) {
  const {
    instructions: { goal },
    criteria: operations = {},
  } = present(questions.operation, "the question of the operation");
  const thought = mind({ ...state, goal, operations: Object.keys(operations) });
  const answer = ([id, { type, criteria = {} }]: [string, JevQuestion]) => {
    if (type === "noul") return [id, { type, noul: (thought.isMet ?? thought.operation === "DONE") ? 0.95 : 0.05 }];
    const keys = Object.keys(criteria);
    const isMeant = id === `${thought.operation.toLowerCase()}_target`;
    const choice = id === "operation" ? thought.operation : (isMeant && thought.target) || keys[0];
    const probabilities = Object.fromEntries(keys.map((key) => [key, 0.1 / keys.length + (key === choice ? 0.9 : 0)]));
    return [id, { type, choice, confidence: 0.9, probabilities }];
  };
  return { goal, thought, answers: Object.fromEntries(Object.entries(questions).map(answer)) };
}

function isStrict({ type, properties, required, additionalProperties }: Schema) {
  return (
    type === "object" &&
    additionalProperties === false &&
    Object.keys(properties).every((key) => required.includes(key))
  );
}

function chatFault({ model, messages, response_format: format }: ChatRequest, tokens: Tokens): Answer | undefined {
  const refusal = (message: string, code: string | null = null): Answer => [
    400,
    { error: { message, type: "invalid_request_error", code } },
  ];
  const isMessage = ({ role, content }: Message) =>
    ["system", "user", "assistant"].includes(role) && typeof content === "string";
  if (typeof model !== "string" || !messages?.length || !messages.every(isMessage)) return refusal("Invalid messages");
  if (format?.type === "json_schema" && !(format.json_schema.name && isStrict(format.json_schema.schema)))
    return refusal("Invalid schema for response_format");
  if (format?.type === "json_object" && !/json/i.test(JSON.stringify(messages)))
    return refusal("messages must contain the word json");
  return tokens.used > tokens.most ? refusal("Maximum context length exceeded", "context_length_exceeded") : undefined;
}

const freshState = (): State => ({
  requests: [],
  tokens: 0,
  delayMs: 0,
  mostTokens: 32_000,
  isKeyless: false,
  isConstrained: true,
  intercept: () => undefined,
  mind: () => ({ operation: "BLOCKED" }),
  reader: () => "{}",
});

export async function startModels(): Promise<Models> {
  const ajv = new Ajv({ strict: false });
  /** Jev writes no text, so what its mind meant to type is handed to the text model's stand-in. */
  const meantTexts = new Map<string, string | undefined>();

  function answerChat({ messages, response_format: format }: ChatRequest): Completion {
    const input = JSON.parse(present(messages[1], "the user's message").content);
    if (input.field) return JSON.stringify({ text: meantTexts.get(input.goal) ?? null });
    if (input.action) return JSON.stringify({ args: meantTexts.get(input.goal) ?? "{}" });
    if (!input.operations) return models.reader(input, messages);
    const {
      operation,
      target,
      text = null,
      evidence = null,
    } = models.mind({ ...input, operations: Object.keys(input.operations) });
    const answer = { move: target ? `${operation} ${target}` : operation, text, evidence };
    const schema = format?.type === "json_schema" && format.json_schema.schema;
    if (models.isConstrained && schema && !ajv.validate(schema, answer)) throw new Error(ajv.errorsText());
    return JSON.stringify(answer);
  }

  function respond(service: Service, { headers }: IncomingMessage, raw: string): Answer {
    const refusal = (message: string) => (service === "jev" ? { detail: message } : { error: { message } });
    if (headers.authorization !== `Bearer ${KEYS[service]}` && !(service === "chat" && models.isKeyless))
      return [401, refusal(`Invalid API key: ${headers.authorization}`)];
    if (!headers["content-type"]?.startsWith("application/json")) return [415, refusal("JSON only")];
    const body = JSON.parse(raw);
    const tokens = { used: tokensIn(raw), most: models.mostTokens };
    const fault = (service === "jev" ? jevFault : chatFault)(body, tokens);
    if (fault) return fault;
    if (service === "jev") {
      const { goal, thought, answers } = answerJev(body, models.mind);
      meantTexts.set(goal, thought.text);
      models.tokens += tokens.used + 20;
      return [200, { model: "jev-1.14.0", answers, usage: { input_tokens: tokens.used, output_tokens: 20 } }];
    }
    const answer = answerChat(body);
    const { content, finish_reason = "stop" } = typeof answer === "string" ? { content: answer } : answer;
    models.tokens += tokens.used + 20;
    const usage = { prompt_tokens: tokens.used, completion_tokens: 20, total_tokens: tokens.used + 20 };
    const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason }];
    return [200, { id: "chatcmpl-1", object: "chat.completion", model: body.model, choices, usage }];
  }

  const server = createServer(async (request, response) => {
    const service = ROUTES[request.url ?? ""];
    if (!service || request.method !== "POST") return response.writeHead(404).end("{}");
    const raw = await text(request);
    const seen = { service, raw, body: JSON.parse(raw), headers: request.headers, at: Date.now() };
    models.requests.push(seen);
    if (models.delayMs > 0) await sleep(models.delayMs);
    // Its caller has given up, and the next test may be running.
    if (response.destroyed) return undefined;
    const [status, body, headers] = (await models.intercept(seen)) ?? respond(service, request, raw);
    return response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${portOf(server)}`;
  const chatEnv = { TEXT_MODEL: "small", TEXT_MODEL_API_KEY: KEYS.chat, TEXT_MODEL_BASE_URL: `${origin}/v1` };
  const jevAloneEnv = { TYPESAFE_API_KEY: KEYS.jev, TYPESAFE_BASE_URL: origin };

  const models: Models = {
    ...freshState(),
    chatEnv,
    jevAloneEnv,
    jevEnv: { ...jevAloneEnv, ...chatEnv },
    reset() {
      Object.assign(models, freshState());
    },
    close: () => server.close().closeAllConnections(),
  };
  return models;
}
