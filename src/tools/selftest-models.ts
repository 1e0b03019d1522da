/** What `selftest` asks of each model that decides or writes. */

import type { ChannelState } from "../core/surface.ts";
import type { Call } from "../engine/client.ts";
import { jevOf, jevState } from "../models/jev.ts";
import { type Model, nameOf } from "../models/service.ts";
import { TextModel, textModelOf, textState } from "../models/text.ts";
import { chatDecider } from "../pilot/deciders/chat.ts";
import type { Decider } from "../pilot/deciders/decider.ts";
import { jevDecider } from "../pilot/deciders/jev.ts";
import { questionOf } from "../pilot/question.ts";
import type { Control, Scene } from "../pilot/scene.ts";

const ANSWER_MS = 40_000;

function sampleScene(): Scene {
  const nodes = ["Help", "Basket"].map((name) => ({ role: "button", name, key: name, actionable: true }));
  const controls = nodes.map((node): Control => ({ ...node, node, nth: 0, states: [], isOnScreen: true }));
  const screen = { kind: "tab", title: "Shop", document: "sample", nodes, omissions: [] as string[] } as const;
  return { title: "Shop", lines: ["Welcome", "Help", "Basket"], controls, screen };
}

async function checkDecider(model: Model, decider: Decider, { progress }: Call): Promise<string> {
  const scene = sampleScene();
  const question = questionOf({
    ...{ goal: "Open the basket", scene, recent: [], textLimit: 100, outcomeOf: () => undefined },
    entries: scene.controls.map((control) => ({ control })),
    others: [{ operation: "DONE" }, { operation: "BLOCKED" }],
  });
  const started = Date.now();
  const { control } = await decider.decide(question, progress.allow(ANSWER_MS));
  const remark = control?.name === "Basket" ? "" : `, though not as it should; try another ${model.variables.model}`;
  return `${nameOf(model)} decides a step in ${Date.now() - started} ms${remark}`;
}

/** A model that is not set up has no check. */
export function modelChecks(call: Call): { state: ChannelState; check?: () => Promise<string> }[] {
  const { settings } = call;
  const usage = { calls: 0, tokens: 0 };
  const [jev, text] = [jevOf(settings), textModelOf(settings)];
  return [
    { state: jevState(settings), check: jev && (() => checkDecider(jev, jevDecider(jev, usage), call)) },
    {
      state: textState(settings),
      check: text && (() => checkDecider(text, chatDecider(new TextModel(text, usage)), call)),
    },
  ];
}
