import { answer, ask } from "../bridge.ts";

/** Why a document may hold listeners or shadow roots that the tracker did not see being made. */
export type SurveyNeed = { reason: "late" | "markup" } | { reason: "parsed"; url: string };

let need: SurveyNeed | undefined =
  document.readyState === "loading" && document.scripts.length === 0
    ? { reason: "parsed", url: location.href.replace(/#.*/s, "") }
    : { reason: "late" };

answer("shadowMarkup", () => {
  if (need?.reason !== "late") need = { reason: "markup" };
});

/** Gives each need once, and none before the document is parsed. */
export function takeSurveyNeed(): SurveyNeed | undefined {
  if (document.readyState === "loading") return undefined;
  // In a page that is loading as we attach, a script may run between the agent's arrival and the tracker's.
  const taken: SurveyNeed | undefined = need && !ask("sawEveryScript") ? { reason: "late" } : need;
  need = undefined;
  return taken;
}
