/** Gets one decision on a scene from a model, over as many pages of its controls as that takes. */

import type { Progress } from "../core/progress.ts";
import { RequestTooLarge } from "../models/service.ts";
import { needsArguments } from "./actions.ts";
import type { Decider, Decision } from "./deciders/decider.ts";
import type { Move } from "./moves.ts";
import { questionOf, type Situation } from "./question.ts";
import { pagesOf } from "./ranking.ts";

const TEXT_LIMIT = 6000;
/** A request is halved this often before it counts as too large. */
const MOST_HALVINGS = 3;
/** A model may give up where it should have asked for more, so it is shown this many pages in any case. */
const LEAST_PAGES = 3;
const MOST_PAGES = 12;

export class Asker {
  private halvings = 0;

  constructor(private readonly decider: Decider) {}

  async ask(situation: Omit<Situation, "entries" | "textLimit">, progress: Progress): Promise<Decision> {
    try {
      return await this.askInPages(situation, progress);
    } catch (error) {
      if (!(error instanceof RequestTooLarge) || this.halvings === MOST_HALVINGS) throw error;
      this.halvings++;
      return this.ask(situation, progress);
    }
  }

  private async askInPages(situation: Omit<Situation, "entries" | "textLimit">, progress: Progress): Promise<Decision> {
    const part = (size: number): number => Math.ceil(size / 2 ** this.halvings);
    const { entries, bytes } = this.decider.room;
    const room = { entries: part(entries), bytes: part(bytes) };
    const { scene } = situation;
    const controls = scene.controls.filter(
      ({ action }) => !(action && this.decider.cannotWrite && needsArguments(action)),
    );
    const pages = pagesOf({ ...scene, controls }, situation.goal, room).slice(0, MOST_PAGES * 2 ** this.halvings);
    for (const [at, page] of pages.entries()) {
      const hasMore = at + 1 < pages.length;
      const others: Move[] = [...(hasMore ? [{ operation: "MORE_ELEMENTS" } as const] : []), ...situation.others];
      const question = questionOf({ ...situation, entries: page, others, textLimit: part(TEXT_LIMIT) });
      const decision = await this.decider.decide(question, progress);
      const givesUpEarly = decision.operation === "BLOCKED" && hasMore && at + 1 < LEAST_PAGES;
      if (decision.operation !== "MORE_ELEMENTS" && !givesUpEarly) return decision;
    }
    return { operation: "BLOCKED" };
  }
}
