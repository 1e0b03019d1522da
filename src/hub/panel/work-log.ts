/** Shows each call in the panel of the browser that it works in, and ends it on that panel's STOP. */

import { Cancelled } from "../../core/errors.ts";
import { STOPPED, stoppedIn, type Work } from "../../core/extension.ts";
import type { StepResult } from "../../core/step.ts";
import { quote, shorten } from "../../core/text.ts";
import type { Link } from "../../surfaces/extension/link.ts";
import type { Switchboard } from "../../surfaces/extension/switchboard.ts";
import type { Observer } from "../../tools/runner.ts";
import type { Reply } from "../../tools/tool.ts";

const LINES_SHOWN = 12;

interface Running {
  labels: Set<string>;
  controller: AbortController;
}

/** The verdicts, or else the first line. The user has no snapshot, so a number gives way to its element's name. */
function summaryOf({ text, data }: Reply): string[] {
  const named = (whole: string, start: string, step: string): string => {
    const name = (data?.steps as StepResult[] | undefined)?.[Number(step) - 1]?.name;
    return name ? start + quote(name, 60) : whole;
  };
  const lines = text.split("\n").map((line) => line.replace(/^((\d+)\. \w+ )\[\d+\]/, named));
  const verdicts = lines.filter((line) => /^(\d+\. |error: |status: |ok in )/.test(line));
  return (verdicts.length > 0 ? verdicts.slice(-LINES_SHOWN) : lines.slice(0, 1)).map((line) => shorten(line, 300));
}

export class WorkLog {
  private readonly running = new Set<Running>();
  private count = 0;

  constructor(private readonly board: Switchboard) {
    board.on("link", (link) =>
      link.on("stop", () => {
        for (const { labels, controller } of this.running)
          if (labels.has(link.label)) controller.abort(new Cancelled(STOPPED));
      }),
    );
  }

  /** `client` is the name that the caller goes by. */
  observe(client: string, tool: string, controller: AbortController, onProgress: Observer["onProgress"]): Observer {
    const running: Running = { labels: new Set(), controller };
    const work: Work = {
      id: `${process.pid}.${++this.count}`,
      client,
      tool,
      startedAt: Date.now(),
      state: "running",
      lines: [],
    };
    const show = (change: Partial<Work>): void => {
      Object.assign(work, change);
      for (const label of running.labels) this.board.find(label)?.send({ type: "work", work });
    };
    const join = (link: Link | undefined): void => {
      if (link && !link.isOn) controller.abort(new Cancelled(stoppedIn(link.label)));
      if (!link || running.labels.has(link.label) || work.state !== "running") return;
      running.labels.add(link.label);
      this.running.add(running);
      show({});
    };
    return {
      onProgress,
      onStep: (line) => show({ lines: [shorten(line, 300)] }),
      onBrowser: (name) => join(this.board.find(name)),
      // A window does not tell which of the browser's profiles it belongs to.
      onBrowserWindow: (family) => {
        for (const link of this.board.links) if (!family || link.family === family) join(link);
      },
      onEnd: (reply) => {
        this.running.delete(running);
        show({ state: reply.isError ? "error" : "ok", lines: running.labels.size > 0 ? summaryOf(reply) : [] });
      },
    };
  }
}
