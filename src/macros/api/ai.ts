/** `uiv.ai.*`: the only calls that need a model. */

import { readFileSync } from "node:fs";
import * as z from "zod";
import { HandeyeError } from "../../core/errors.ts";
import { shift } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import { screenshot, toSurface } from "../../engine/screenshot.ts";
import { type ChatRequest, chat } from "../../models/chat.ts";
import { jsonIn } from "../../models/json.ts";
import { textModelOf, textSetUp } from "../../models/text.ts";
import { askAbout, visionModel } from "../../models/vision.ts";
import { deciderFor } from "../../pilot/deciders/choose.ts";
import { runTask, TASK_DEFAULTS } from "../../pilot/run.ts";
import { matchAt } from "../matches.ts";
import type { Session } from "../session.ts";
import { scopeOf } from "../stage.ts";
import { type Api, define, name, options, scope } from "./call.ts";
import { typedText } from "./typed-text.ts";

const ANSWER_MS = 120_000;
const MOST_IMAGES = 8;

const prompt = z.string().trim().min(1).max(200_000);
const hidden = ({ call }: Session, text: string): string => call.client.secrets.redactor.inText(text);

const ask = define(
  [prompt, options({ images: z.union([z.array(name).max(MOST_IMAGES), name]), json: z.boolean() })],
  async (session, question, given) => {
    const { settings, progress } = session.call;
    const images = [given.images ?? []]
      .flat()
      .map((image) => readFileSync(session.shared.files.imageFile(image, session.program.main), "base64"));
    const model =
      (images.length === 0 && textModelOf(settings)) ||
      (images.length > 0 || settings.vision.model ? visionModel(settings) : undefined);
    if (!model) throw new HandeyeError(`this needs a text model; set ${textSetUp(settings)}`);
    const text = hidden(session, given.json ? `${question}\n\nAnswer with JSON only.` : question);
    const pictures = images.map((png) => ({
      type: "image_url" as const,
      image_url: { url: `data:image/png;base64,${png}` },
    }));
    const messages: ChatRequest["messages"] = [
      { role: "user", content: images.length > 0 ? [...pictures, { type: "text", text }] : text },
    ];
    for (let isRetry = false; ; isRetry = true) {
      const answer = await chat(model, { messages }, progress.allow(ANSWER_MS));
      if (answer.isCut) throw new HandeyeError("the model ran into its limit before its answer ended; ask for less");
      const value = given.json ? jsonIn(answer.text) : answer.text;
      if (value !== undefined) return value;
      if (isRetry) throw new HandeyeError(`the model twice gave no JSON, but ${quote(answer.text, 100)}`);
      messages.push(
        { role: "assistant", content: answer.text },
        { role: "user", content: "That is no JSON. Answer again, with JSON only." },
      );
    }
  },
);

const find = define([prompt, options({ scope })], async (session, what, given) => {
  const model = visionModel(session.call.settings);
  const target = await session.stage.in(given.scope);
  const { picture } = await session.on(target, (call) => screenshot(target, {}, call));
  session.noteCapture();
  const question = `Where is this: ${hidden(session, what)}\nAnswer only with JSON: {"x": …, "y": …} for its middle, or {"x": null, "y": null} if it is not shown.`;
  const answer = await askAbout(model, picture, question, session.call.progress);
  const { data: point } = z
    .object({ x: z.number().min(0).lt(picture.width), y: z.number().min(0).lt(picture.height) })
    .safeParse(jsonIn(answer.text));
  const label = quote(what, 80);
  if (!point)
    throw new HandeyeError(`the model gave no place in the picture for ${label}, but ${quote(answer.text, 100)}`);
  const region = toSurface(picture, { ...point, width: 0, height: 0 });
  const box = scopeOf(target) === "browser" ? shift(region, -picture.screen.x, -picture.screen.y) : region;
  return matchAt(
    box,
    scopeOf(target),
    session.shared.matches.keep({ target, label, box, seen: { region, view: picture.view } }),
  );
});

const computerUse = define([z.string().trim().min(1).max(4000)], async (session, goal) => {
  const decider = deciderFor(session.call.settings, { calls: 0, tokens: 0 });
  const target = session.stage.current();
  const task = { ...TASK_DEFAULTS, goal: typedText(session, goal), isFresh: false };
  const outcome = await session.on(target, (call) =>
    runTask(task, target, { ...call, decider, report: (line) => session.say(line) }),
  );
  if (!outcome.target.surface.ended) session.stage.use(outcome.target);
  for (const note of outcome.notes) session.say(`note: ${note}`);
  if (outcome.status !== "done") throw new HandeyeError(`the goal ended ${outcome.status}. ${outcome.detail}`);
  return outcome.evidence ?? "done";
});

export const AI: Api = { "ai.ask": ask, "ai.find": find, "ai.computerUse": computerUse };
