import * as z from "zod";
import { UsageError, unlessCancelled } from "../core/errors.ts";
import { seconds } from "../core/progress.ts";
import { plural, quote, shorten, toJsonLine } from "../core/text.ts";
import type { Call } from "../engine/client.ts";
import { jsonArgument } from "../engine/step-schema.ts";
import { inTurn } from "../engine/turn.ts";
import type { Failure, Outcome } from "../macros/run.ts";
import { findMacro, inlineMacro, LONGEST_SCRIPT, type Macro, placeOf } from "../macros/source.ts";
import { withAftermath } from "./aftermath.ts";
import { defineTool, joinLines, type Reply } from "./tool.ts";

const DEFAULT_TIMEOUT_MS = 600_000;
const LOG_ROOM = 4000;
const RESULT_ROOM = 8000;
const LINES_SHOWN = 4;

function parseArgs(text = "{}"): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError('args is not valid JSON. Give an object, such as {"month":"May"}.');
  }
}

function failureLines({ cause, lines, isExact }: Failure, macro: Macro): string[] {
  const [first] = lines;
  const place = first ? `${isExact ? "" : "at or after "}${placeOf(first, macro)}: ` : "";
  return [
    `error: ${place}${cause}`,
    ...lines.slice(0, LINES_SHOWN).map((line) => `  ${placeOf(line, macro)} is ${quote(line.text.trim(), 200)}`),
  ];
}

function resultLine(result: unknown, { client }: Call): string[] {
  const json = result === undefined ? "" : client.secrets.redactor.inLines(toJsonLine(result));
  const rest =
    json.length > RESULT_ROOM
      ? `\nnote: the result has ${json.length} characters and is cut; write it to a file with uiv.text.write`
      : "";
  return json ? [`result ${shorten(json, RESULT_ROOM)}${rest}`] : [];
}

/** What the run has left on screen. A look that fails never costs the log. */
async function aftermathOf(
  { shared, failure }: Outcome,
  lines: string[],
  call: Call,
): Promise<Pick<Reply, "text" | "images">> {
  const target = shared.stage.latest;
  const plain = { text: joinLines(lines) };
  if (!target || call.progress.signal.aborted) return plain;
  const looking = inTurn(target, call, async (turn) => {
    const { failurePicture } = await import("../macros/failure-picture.ts");
    const shown = failure && (await failurePicture(target, shared.matches.marks, turn).catch(unlessCancelled));
    const { text } = await withAftermath(
      { lines: [...lines, ...(shown?.legend ?? [])], notes: [] },
      "delta",
      target,
      turn,
    );
    return { text, images: shown && [{ base64: shown.picture.base64, mimeType: shown.picture.mimeType }] };
  });
  return looking.catch(() => plain);
}

export const runMacro = defineTool({
  name: "run_macro",
  description:
    "Run a uiv.* script in a sandbox, with every action verified. Returns its log, result and changes on screen, or the failing line and a picture. First read macros guide.",
  input: z.strictObject({
    macro: z.string().trim().min(1).max(2000).optional().describe("A stored name, or a path"),
    script: z.string().max(LONGEST_SCRIPT).optional().describe("JavaScript, in place of macro"),
    args: jsonArgument(LONGEST_SCRIPT).optional().describe("JSON for uiv.args"),
    confirm: z.boolean().optional().describe("The user has agreed to run a demo"),
    timeout_ms: z.int().min(1).max(86_400_000).optional().describe(`Default: ${DEFAULT_TIMEOUT_MS}`),
  }),
  positional: "macro",
  async run({ macro: name, script, args, confirm = false, timeout_ms = DEFAULT_TIMEOUT_MS }, call) {
    if ((name === undefined) === (script === undefined)) throw new UsageError("Give either macro or script.");
    const macro = name === undefined ? inlineMacro(script as string) : findMacro(name, call.settings);
    const request = { macro, args: parseArgs(args), isConfirmed: confirm, timeoutMs: timeout_ms };
    const started = Date.now();
    // The user can then stop it before its first step.
    const browser = call.client.current?.surface.describe().browser ?? call.settings.browser;
    if (browser) call.onBrowser?.(browser);
    // Loaded here, so that a hub which runs no macro does not pay for the API.
    const outcome = await (await import("../macros/run.ts")).runMacro(request, call, call.report);
    const { failure, result, shared } = outcome;

    const warnings = shared.warnings > 0 ? `, with ${plural(shared.warnings, "warning")}` : "";
    const ending = [
      ...(failure ? failureLines(failure, macro) : [`ok in ${seconds(Date.now() - started)}${warnings}`]),
      ...resultLine(result, call),
    ];
    const [line] = failure?.lines ?? [];
    return {
      ...(await aftermathOf(outcome, [...shared.log.tail(LOG_ROOM), ...ending], call)),
      isError: failure !== undefined,
      data: {
        ...{ result, warnings: shared.warnings, log: shared.log.lines, summary: joinLines(ending) },
        error: failure && { message: failure.cause, macro: line?.macro.name, line: line?.number },
        target: shared.stage.latest?.id,
      },
    };
  },
});
