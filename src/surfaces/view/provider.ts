import { isLoopback } from "../../core/hosts.ts";
import type { Progress } from "../../core/progress.ts";
import type { Settings } from "../../core/settings.ts";
import type { Candidate, ChannelState, Owner, Provider, Surface } from "../../core/surface.ts";
import type { Rendering, ViewRequest } from "../../core/views.ts";
import { HOST_ORIGIN, VIEW_ORIGIN } from "../../page/view-origins.ts";
import { oneOffServer, savedServer, serverStore } from "../../servers/store.ts";
import { ignoreFailure } from "../browser/cdp/connection.ts";
import type { BrowserProvider } from "../browser/provider.ts";

/** Gives the views of MCP Apps, each with a connection of its own to its server. */
export class ViewProvider implements Provider {
  readonly kind = "view";

  constructor(private readonly browsers: BrowserProvider) {}

  async render(request: ViewRequest, owner: Owner, progress: Progress): Promise<Rendering & { surface: Surface }> {
    const { server: wanted, headers } = request;
    const server =
      typeof wanted === "string" ? savedServer(owner.settings.home, wanted) : oneOffServer(wanted, headers);
    const starting = this.browsers.unseenBrowser(owner.settings, progress);
    ignoreFailure(starting);
    // The browser starts while the SDK loads.
    const { render, Stage } = await import("./rendering.ts");
    // The view of a server that runs elsewhere has no business on this machine.
    const stage = new Stage(request, !("url" in server) || isLoopback(new URL(server.url)));
    const checkUrl = (url: string): void => {
      if (![HOST_ORIGIN, VIEW_ORIGIN].includes(URL.parse(url)?.origin ?? "")) owner.checkUrl(url);
    };
    const opening = starting.then((browser) => browser.createThrowawayTab({ ...owner, checkUrl }, stage, progress));
    return render(server, request, { stage, opening }, owner, progress);
  }

  async candidates(): Promise<Candidate[]> {
    return [];
  }

  async channels({ home }: Settings): Promise<ChannelState[]> {
    const name = "MCP Apps";
    try {
      const names = serverStore(home)
        .read()
        .map((server) => server.name);
      return [
        { name, ready: true, detail: `render_app takes a URL${names.length > 0 ? `, or ${names.join(", ")}` : ""}` },
      ];
    } catch (error) {
      return [{ name, ready: false, detail: (error as Error).message }];
    }
  }

  async dispose(): Promise<void> {}
}
