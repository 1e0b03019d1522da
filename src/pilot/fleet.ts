/** Spreads tasks over the user's browsers, and routes around one that is down. */

import { Cancelled, HandeyeError, messageOf } from "../core/errors.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";
import type { Outcome } from "./outcome.ts";

interface Member {
  /** A call that reaches this browser alone. */
  call: Call;
  running: number;
  started: number;
  isDown: boolean;
}

export class Fleet {
  readonly notes: string[] = [];
  private readonly members: Member[];

  constructor(call: Call) {
    const { settings } = call;
    const lists =
      settings.cdpUrls.length > 1 && !settings.browser
        ? settings.cdpUrls.map((endpoint) => [endpoint])
        : [settings.cdpUrls];
    this.members = lists.map((cdpUrls) => ({
      call: { ...call, settings: { ...settings, cdpUrls } },
      running: 0,
      started: 0,
      isDown: false,
    }));
  }

  /** Runs `work` in a new tab. If that browser fails before any input was sent, another one takes over. */
  async run(work: (tab: Target, call: Call) => Promise<Outcome>): Promise<Outcome> {
    for (;;) {
      const [member] = this.members
        .filter(({ isDown }) => !isDown)
        .sort((a, b) => a.running - b.running || a.started - b.started);
      if (!member) throw new HandeyeError("None of the browsers in HANDEYE_CDP_URL answers. See list_targets.");
      member.running++;
      member.started++;
      const outcome = await this.runOn(member, work).finally(() => member.running--);
      if (outcome) return outcome;
    }
  }

  private async runOn(
    member: Member,
    work: (tab: Target, call: Call) => Promise<Outcome>,
  ): Promise<Outcome | undefined> {
    const { call } = member;
    const hasOthers = this.members.length > 1;
    let tab: Target | undefined;
    const isLost = (): boolean => !tab || (tab.surface.ended !== undefined && tab.surface.ended !== "crashed");
    try {
      const opened = await call.client.create("tab", call);
      tab = opened;
      const outcome = await opened.exclusively(call.progress, () => work(opened, call));
      const wasSent = outcome.steps.some(({ detail }) => !detail?.startsWith("not delivered"));
      if (!hasOthers || !isLost() || wasSent) return outcome;
      return this.giveUp(member, `[${opened.id}] ${opened.surface.ended}.`);
    } catch (error) {
      if (hasOthers && isLost() && !(error instanceof Cancelled)) return this.giveUp(member, messageOf(error));
      if (tab) await call.client.discard(tab);
      throw error;
    }
  }

  private giveUp(member: Member, cause: string): undefined {
    if (!member.isDown) this.notes.push(`browser ${this.members.indexOf(member) + 1} was passed over: ${cause}`);
    member.isDown = true;
    return undefined;
  }
}
