import { createInterface } from "node:readline/promises";
import { answerStore, EVERY_APP, rememberAnswer } from "../../engine/allowed-apps.ts";

const OFFER =
  "Agents must ask before they first use an application's windows. Allow every application but terminals now? [y/N] ";

async function isOfferTaken(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  terminal.on("SIGINT", () => process.exit(130));
  // The end of the input is a no.
  const answer = await new Promise<string>((resolve) => {
    terminal.on("close", () => resolve(""));
    terminal.question(OFFER).then(resolve, () => resolve(""));
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

export async function offerToAllowAll(home: string, isAgreed = false): Promise<void> {
  const wasAllowed = answerStore(home)
    .read()
    .some(({ name }) => name === EVERY_APP);
  const isAllowed = wasAllowed || isAgreed || (await isOfferTaken());
  if (isAllowed && !wasAllowed) await rememberAnswer(home, { name: EVERY_APP, allowed: true });
  console.log(
    isAllowed
      ? "Applications: allowed, except terminals. To undo that: handeye allow --remove --all"
      : "Applications: agents ask before the first use of each. To allow them all: handeye allow --all",
  );
}
