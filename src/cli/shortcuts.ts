import type { Command } from "commander";
import { DIRECTIONS, type Step, VERBS, type Verb } from "../core/step.ts";
import { act } from "../tools/act.ts";
import { schemaOf } from "../tools/schema.ts";
import { callAndPrint } from "./output.ts";
import { addFlags } from "./tool-commands.ts";

interface Shortcut {
  words: string;
  summary: string;
  toStep(words: string[]): Partial<Step>;
}

/** An element, or a pixel of the last screenshot as `x,y`. */
function place(word: string | undefined): Partial<Step> {
  const [, x, y] = /^([\d.]+),([\d.]+)$/.exec(word ?? "") ?? [];
  return x ? { x: Number(x), y: Number(y) } : { on: word };
}

const pointing = (summary: string): Shortcut => ({ words: "[on]", summary, toStep: ([on]) => place(on) });
const bare = (summary: string): Shortcut => ({ words: "", summary, toStep: () => ({}) });
const marking = (summary: string): Shortcut => ({ words: "<on>", summary, toStep: ([on]) => ({ on }) });
const withText = (words: string, summary: string): Shortcut => ({
  words,
  summary,
  toStep: (given) => ({ on: given.at(-2), text: given.at(-1) }),
});
const withValues = (words: string, summary: string): Shortcut => ({
  words,
  summary,
  toStep: ([on, ...values]) => ({ on, values: values.length > 0 ? values : undefined }),
});

const SHORTCUTS: Record<Verb, Shortcut> = {
  click: pointing("Click an element, by number or description, or a pixel as x,y"),
  double_click: pointing("Double-click"),
  right_click: pointing("Right-click"),
  hover: pointing("Move the pointer there"),
  drag: {
    words: "<on> <to>",
    summary: "Drag one element or pixel to another",
    toStep: ([on, to]) => ({ ...place(on), to }),
  },
  type: withText("[on] [text]", "Replace a field's value; with only a text, type at the caret"),
  press: withText("[on] [key]", "Press a key, such as Enter or ControlOrMeta+A"),
  select: withValues("<on> <option...>", "Choose from a list"),
  check: marking("Set a check mark"),
  uncheck: marking("Clear a check mark"),
  scroll: {
    words: "[on] [direction]",
    summary: `Scroll ${DIRECTIONS.join(", ")}; with only an element, bring it into view`,
    toStep: ([first, second]) =>
      second === undefined && DIRECTIONS.some((word) => word === first)
        ? { text: first }
        : { ...place(first), text: second },
  },
  upload: withValues("<on> <file...>", "Give files to a file chooser"),
  goto: withText("<url>", "Load a URL in the current tab"),
  back: bare("Go back"),
  forward: bare("Go forward"),
  reload: bare("Load the page again"),
  call: withValues("<action> [argument...]", "Call a declared action, with key=value, key:=json or one JSON object"),
};

/** Makes each step verb a subcommand that runs `act` with that one step. */
export function addShortcuts(program: Command): void {
  program.commandsGroup("Steps:");
  const { steps, ...actFields } = schemaOf(act).properties ?? {};
  const stepFields = Object.entries(steps?.items?.properties ?? {});
  for (const verb of VERBS) {
    const { words, summary, toStep } = SHORTCUTS[verb];
    const command = program.command(`${verb.replace("_", "-")} ${words}`.trim()).description(summary);
    if (verb.includes("_")) command.alias(verb);
    const takesPoint = toStep(["1,1", "down"]).x !== undefined;
    const flags = ["expect", ...(takesPoint ? ["x", "y"] : []), ...(verb === "call" ? ["args", "confirm"] : [])];
    const readStepFlags = addFlags(
      command,
      stepFields.filter(([name]) => flags.includes(name)),
    );
    const readActFlags = addFlags(command, Object.entries(actFields));
    command.action(() =>
      callAndPrint(command, "act", {
        steps: [{ do: verb, ...toStep(command.args), ...readStepFlags() }],
        ...readActFlags(),
      }),
    );
  }
}
