import { messageOf, UsageError } from "../core/errors.ts";
import { isRecord, parseJson } from "../core/json.ts";
import { parseChord } from "../core/keys.ts";
import { DIRECTIONS, type Step, type Verb } from "../core/step.ts";

type Field = Exclude<keyof Step, "do" | "expect">;

const PLACE: Field[] = ["on", "x", "y"];

const FIELDS: Record<Verb, Field[]> = {
  click: PLACE,
  double_click: PLACE,
  right_click: PLACE,
  hover: PLACE,
  drag: [...PLACE, "to"],
  type: ["on", "text"],
  press: ["on", "text"],
  select: ["on", "text", "values"],
  check: ["on"],
  uncheck: ["on"],
  scroll: [...PLACE, "text"],
  upload: ["on", "text", "values"],
  goto: ["text"],
  back: [],
  forward: [],
  reload: [],
  call: ["on", "args", "values", "confirm"],
};

const TEXT_MEANS: Partial<Record<Verb, string>> = {
  type: "the text to enter",
  press: "a key, such as Enter",
  goto: "the URL",
};

function faultInCall({ on, args, values }: Step): string | undefined {
  if (on === undefined) return 'needs "on": the name of an action from the snapshot';
  if (args === undefined) return undefined;
  if (values !== undefined) return 'takes "args" or "values", not both';
  const isObject = isRecord(typeof args === "string" ? parseJson(args) : args);
  return isObject ? undefined : 'needs a JSON object as "args", such as {"title":"Notes"}';
}

function faultIn(step: Step): string | undefined {
  const fields = FIELDS[step.do];
  const given = (Object.keys(step) as (keyof Step)[]).filter((field) => step[field] !== undefined);
  const stray = given.find((field) => field !== "do" && field !== "expect" && !fields.includes(field));
  if (stray) return `takes no "${stray}"${fields.length > 0 ? `; it takes ${fields.join(", ")}` : ""}`;

  if (step.do === "call") return faultInCall(step);

  const hasPoint = step.x !== undefined;
  if (hasPoint !== (step.y !== undefined)) return 'needs both "x" and "y"';
  if (hasPoint && step.on !== undefined) return 'takes "on" or a point, not both';
  const needsPlace = fields.includes("on") && !["type", "press", "scroll"].includes(step.do);
  if (needsPlace && step.on === undefined && !hasPoint)
    return 'needs "on": a number from the snapshot, or a description';
  if (step.do === "drag" && step.to === undefined) return 'needs "to": an element, or "x,y"';
  if (TEXT_MEANS[step.do] && step.text === undefined) return `needs "text": ${TEXT_MEANS[step.do]}`;
  if (fields.includes("values") && (step.text === undefined) === (step.values === undefined)) {
    return `needs either "text" or "values": the ${step.do === "upload" ? "files" : "options"}`;
  }
  if (step.do === "upload" && step.values?.length === 0) return "needs at least one file";
  const scrollsToElement = step.text === undefined && step.on !== undefined;
  if (step.do === "scroll" && !scrollsToElement && !DIRECTIONS.some((direction) => direction === step.text)) {
    return `needs "text": one of ${DIRECTIONS.join(", ")}; or only "on", to bring that into view`;
  }
  return undefined;
}

/** Checks a whole batch before any of it runs, so that a slip in the last step leaves nothing half done. */
export function validateSteps(steps: Step[]): void {
  steps.forEach((step, i) => {
    const fault = faultIn(step);
    if (fault) throw new UsageError(`Step ${i + 1}, ${step.do}, ${fault}. Nothing was done.`);
    try {
      if (step.do === "press") parseChord(step.text as string);
    } catch (error) {
      throw new UsageError(`Step ${i + 1}: ${messageOf(error)} Nothing was done.`);
    }
  });
}
