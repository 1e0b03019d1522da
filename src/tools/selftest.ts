import * as z from "zod";
import { Cancelled, messageOf } from "../core/errors.ts";
import type { Call } from "../engine/client.ts";
import type { Target } from "../engine/target.ts";
import { visionState } from "../models/vision.ts";
import { type Check, PAGE, PIXEL_CHECKS, TAB_CHECKS, visionCheck, WINDOW_CHECKS } from "./selftest-checks.ts";
import { modelChecks } from "./selftest-models.ts";
import { defineTool, joinLines } from "./tool.ts";

class SelfTest {
  /** `ok` is unset for what is not set up, and so was not tried. */
  readonly checks: { name: string; ok?: boolean; detail: string }[] = [];
  private readonly endings: (() => Promise<unknown>)[] = [];

  constructor(private readonly call: Call) {}

  async run(): Promise<void> {
    const { call } = this;
    const { client, settings } = call;
    try {
      const tab = await this.open("browser", "a tab opens", () => client.create("tab", call));
      await this.checkAll(tab, TAB_CHECKS);
      const window = await this.openWindow();
      await this.checkAll(window, WINDOW_CHECKS);
      // A desktop that gives no pictures is no fault of the OCR.
      const hasPictures = this.checks.some(({ name, ok }) => name === "window capture" && ok);
      await this.checkAll(hasPictures ? window : tab, PIXEL_CHECKS);
      const vision = visionState(settings);
      if (vision.ready) await this.checkAll(tab, { vision: visionCheck });
      else this.checks.push({ name: "vision", detail: vision.detail });
      for (const { state, check } of modelChecks(call)) {
        if (check) await this.record(state.name, check);
        else this.checks.push({ name: state.name, ok: state.isAbsent ? undefined : false, detail: state.detail });
      }
    } finally {
      for (const end of this.endings.reverse()) await end();
    }
  }

  private async openWindow(): Promise<Target | undefined> {
    const { client, settings, progress } = this.call;
    const provider = client.providers.find((candidate) => candidate.showSample);
    const [state] = (await provider?.channels(settings, progress.allow(progress.patienceMs))) ?? [];
    if (!provider?.showSample || !state) return undefined;
    if (!state.ready) {
      this.checks.push({ name: "desktop", ok: state.isAbsent ? undefined : false, detail: state.detail });
      return undefined;
    }
    const showSample = provider.showSample.bind(provider);
    return this.open("desktop", `a window opens on ${state.detail}`, async () => {
      const { candidate, end } = await showSample(PAGE, settings, progress);
      this.endings.push(end);
      return client.take(candidate, this.call);
    });
  }

  private async open(name: string, success: string, opening: () => Promise<Target>): Promise<Target | undefined> {
    let target: Target | undefined;
    await this.record(name, async () => {
      const opened = await opening();
      this.endings.push(() => this.call.client.discard(opened));
      target = opened;
      return success;
    });
    return target;
  }

  private async checkAll(target: Target | undefined, checks: Record<string, Check>): Promise<void> {
    const { call } = this;
    for (const [name, check] of target ? Object.entries(checks) : [])
      await this.record(name, () =>
        check(target as Target, { ...call, progress: call.progress.allow(call.progress.patienceMs) }),
      );
  }

  private async record(name: string, check: () => Promise<string>): Promise<void> {
    try {
      this.checks.push({ name, ok: true, detail: await check() });
    } catch (error) {
      if (error instanceof Cancelled) throw error;
      this.checks.push({ name, ok: false, detail: messageOf(error) });
    }
  }
}

export const selftest = defineTool({
  name: "selftest",
  description:
    "Check that Handeye works on this machine, in a tab and a window of its own, and that each model answers. One line per check.",
  input: z.strictObject({}),
  async run(_args, call) {
    const test = new SelfTest(call);
    await test.run();
    const { checks } = test;
    const isOk = checks.every(({ ok }) => ok !== false);
    return {
      text: joinLines(
        checks.map(
          ({ name, ok, detail }) => `${name}: ${ok ? "ok" : ok === undefined ? "not tried" : "PROBLEM"} (${detail})`,
        ),
        `SELFTEST: ${isOk ? "ALL OK" : "PROBLEMS FOUND"}`,
      ),
      isError: !isOk,
      data: { checks },
    };
  },
});
