/** The panels of all connected browsers, and the settings that they work with. */

import { messageOf } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import type { Link } from "../../surfaces/extension/link.ts";
import { readPairing } from "../../surfaces/extension/pairing.ts";
import type { Switchboard } from "../../surfaces/extension/switchboard.ts";
import type { Runner } from "../../tools/runner.ts";
import type { Reply } from "../../tools/tool.ts";
import { readSettings } from "../settings.ts";
import { Panel, type PanelParts } from "./panel.ts";

export class Panels {
  private readonly byInstance = new Map<string, Panel>();
  /** That of `handeye start`. A panel has none of its own. */
  private env?: Settings["env"];

  constructor(
    private readonly board: Switchboard,
    private readonly parts: Omit<PanelParts, "runner" | "settings">,
    private readonly newRunner: () => Runner,
  ) {
    board.on("link", (link) => this.follow(link));
  }

  async openPort(): Promise<void> {
    let port: number | undefined;
    try {
      port = this.settings().port;
    } catch {
      // Each client is told of a faulty setting by itself.
    }
    await this.board.listen(port);
  }

  /** For `handeye start`. */
  async serveWith({ env, port }: Settings): Promise<Reply> {
    const { board } = this;
    const failure = (cause: string): Reply => ({ text: `error: ${cause}`, isError: true });
    try {
      if (!readPairing(this.parts.home))
        return failure("No extension is paired. Run handeye setup, or handeye pair for a packaged one.");
    } catch (error) {
      return failure(messageOf(error));
    }
    await board.listen(port);
    if (board.problem) return failure(`${board.problem}.`);
    this.env = env;
    return { text: `Handeye is running for the extension, on port ${board.port}. To end it, run: handeye stop` };
  }

  cancelAll(): void {
    for (const panel of this.byInstance.values()) panel.cancel();
  }

  private settings(desktopDefault?: Settings["desktop"]): Settings {
    const { home } = this.parts;
    return readSettings({ ...(this.env ?? process.env), HANDEYE_HOME: home }, home, desktopDefault);
  }

  private follow(link: Link): void {
    const panelOf = (): Panel => {
      const panel =
        this.byInstance.get(link.instance) ??
        new Panel(link, { ...this.parts, runner: this.newRunner(), settings: this.settings.bind(this) });
      this.byInstance.set(link.instance, Object.assign(panel, { link }));
      return panel;
    };
    const current = (): Panel | undefined => [...this.byInstance.values()].find((panel) => panel.link === link);
    link.on("panel", (call) => void panelOf().handle(call));
    link.on("stop", () => current()?.cancel());
    link.on("close", () => current()?.onLinkLost());
  }
}
