import type { Progress } from "../../core/progress.ts";
import type { Candidate, Owner, Provider, Surface } from "../../core/surface.ts";

/** The page that a window shows, where its own process has a debugging port. */
export class WebView {
  private bound?: { surface: Surface; candidate: Candidate };
  /** The window's title when the pages were last looked through. */
  private searchedFor?: string;
  private readonly owner: Owner;

  constructor(
    private readonly browsers: Provider,
    port: number,
    owner: Owner,
  ) {
    // What an application loads is its own business, and it usually comes from its own files.
    const settings = { ...owner.settings, cdpUrls: [`http://127.0.0.1:${port}`], allowHosts: undefined };
    this.owner = { ...owner, settings, checkUrl: () => {} };
  }

  get surface(): Surface | undefined {
    return this.bound?.surface.ended ? undefined : this.bound?.surface;
  }

  /** A process may have several windows, and a window several tabs. Only the title tells which page is shown. */
  async find(title: string, progress: Progress): Promise<Surface | undefined> {
    const { surface } = this;
    const fits = (page: string): boolean => page !== "" && title.includes(page);
    if (
      surface ? fits(surface.describe().title) || title === this.searchedFor : title === this.searchedFor && !this.bound
    )
      return surface;
    this.searchedFor = title;
    const pages = (await this.browsers.candidates(this.owner.settings, progress)).filter(
      ({ isAsleep, identity }) => !isAsleep && !identity.url?.startsWith("devtools:"),
    );
    const fitting = pages.filter(({ identity }) => fits(identity.title));
    const [candidate, another] = fitting.length > 0 || surface ? fitting : pages;
    if (!candidate || another) return surface;
    this.release();
    this.bound = await candidate.bind(this.owner, progress).then(
      (found) => ({ surface: found, candidate }),
      () => undefined,
    );
    return this.surface;
  }

  release(): void {
    void this.bound?.candidate.release();
    this.bound = undefined;
  }
}
