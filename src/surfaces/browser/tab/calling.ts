/** A call of a page's tool: its answer, and all that it sets off. */

import type { Protocol } from "devtools-protocol";
import { failureIn } from "../../../core/declared.ts";
import { ActionFailed, Cancelled, DeliveryUnknown, HandeyeError, messageOf } from "../../../core/errors.ts";
import { isRecord, type JsonObject } from "../../../core/json.ts";
import type { Answer, LateAnswer, Receipt } from "../../../core/surface.ts";
import { quote } from "../../../core/text.ts";
import { ignoreFailure } from "../cdp/connection.ts";
import type { StepRun } from "./step-run.ts";
import type { WebTool } from "./web-tools.ts";

const ERROR_LIMIT = 500;
const LARGEST_RESULT = 5_000_000;
/** A form whose script sends it, and gives no result, is called an error by the browser. */
const SENT_BY_SCRIPT = /preventDefault\(\).*respondWith\(\)/;

const failure = (words: string): ActionFailed =>
  new ActionFailed(`the page says that it failed: ${words ? quote(words, ERROR_LIMIT) : "no reason given"}`);

/** Many tools answer as an MCP server would. */
function resultIn(output: unknown): unknown {
  if (output === "undefined" || output === null) return undefined;
  const words = failureIn(output);
  if (words !== undefined) throw failure(words);
  if (!isRecord(output) || !Array.isArray(output.content)) return output;
  const texts = output.content.map((block) => (block?.type === "text" ? String(block.text) : undefined));
  const isOnlyText = !texts.includes(undefined) && Object.keys(output).every((key) => /^(content|isError)$/.test(key));
  return isOnlyText ? texts.join("\n") : output;
}

function answerIn({ status, output, errorText = "", exception }: Protocol.WebMCP.ToolRespondedEvent): Answer {
  if (status === "Canceled") throw new ActionFailed("it was cancelled before it answered, and may have taken effect");
  if (status === "Error" && SENT_BY_SCRIPT.test(errorText)) return {};
  if (status === "Error")
    throw failure(
      errorText || String(exception?.description?.replace(/\n\s+at [\s\S]*/, "") ?? exception?.value ?? ""),
    );
  if (JSON.stringify(output ?? null).length > LARGEST_RESULT) return { result: "(over 5 MB, and left out)" };
  return { result: resultIn(output) };
}

export async function callTool(run: StepRun, tool: WebTool, args: JsonObject): Promise<Receipt> {
  const { parts, progress } = run;
  const { activity, frames, webTools } = parts;
  run.channel = "webmcp";
  const world = await run.prepare(frames.worldOf(tool.registered.frameId));
  await run.watch(world, "edit", () => world.call("begin", "edit", false));
  if (!webTools.all.some(({ registered }) => registered === tool.registered))
    throw new HandeyeError("the page has just withdrawn or changed it; take a new snapshot");
  progress.throwIfCancelled();

  const invoking = webTools.invoke(tool, args).catch((error) => {
    const cause = `the browser answers ${quote(messageOf(error), 200)}`;
    throw /not found/i.test(cause) ? new HandeyeError(`${cause}; take a new snapshot`) : new DeliveryUnknown(cause);
  });
  let isOver = false;
  const answer = invoking.then(async ({ response }): Promise<Answer> => {
    const end = activity.when(() => activity.ended);
    const responded = await Promise.race([response, end.reached]).finally(end.stop);
    if (responded) return answerIn(responded);
    // To load another page is how a form answers.
    if (!activity.ended && tool.registered.backendNodeId !== undefined && activity.step?.hasSentForm) return {};
    throw new DeliveryUnknown("its page went away before it answered; look before you repeat it");
  });
  ignoreFailure(
    answer.finally(() => {
      isOver = true;
      activity.changed();
    }),
  );

  try {
    await Promise.race([invoking, activity.until(() => isOver, progress)]);
    if (!tool.onlyFillsForm) await activity.until(() => isOver, progress.allow(progress.patienceMs));
  } catch (error) {
    if (!(error instanceof Cancelled)) throw error;
    ignoreFailure(invoking.then(({ cancel }) => cancel()));
    return { ...run.receipt(true), later: { answer, isPending: true, reason: "it is being cancelled; use wait" } };
  }
  if (isOver || tool.onlyFillsForm) await run.settle();
  if (isOver) return { answer: await answer, ...run.receipt(true) };
  return { ...run.receipt(true), later: { answer, ...whyLate(run, tool) } };
}

function whyLate({ parts }: StepRun, tool: WebTool): Omit<LateAnswer, "answer"> {
  if (parts.activity.dialog) return { isPending: false, reason: "it goes on once the dialog is answered" };
  if (tool.onlyFillsForm)
    return { isPending: false, reason: "the form is filled in and not sent; its button sends it" };
  return {
    isPending: true,
    reason: "the page has not answered yet; do not repeat it, but use wait",
  };
}
