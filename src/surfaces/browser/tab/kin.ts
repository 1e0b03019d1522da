import { ignoreFailure } from "../cdp/connection.ts";
import type { Activity } from "./activity.ts";
import type { Hindrance } from "./patience.ts";

/** A tab among those that can script one another. Those on one site share a thread, which a dialog in any of them stops. */
export class Kin {
  /** Known once a pop-up has been announced. */
  id?: string;
  private readonly family: Set<Kin>;
  private isSilent = false;

  constructor(
    readonly activity: Activity,
    private readonly birth: { popupFor?: string; opener?: Kin } = {},
  ) {
    this.family = birth.opener?.family ?? new Set();
    this.family.add(this);
    void activity.when(() => activity.ended).reached.then(() => this.family.delete(this));
  }

  /** An extension reaches a pop-up late, and never hears of a dialog that it has opened by then. */
  expectAnswer(first: Promise<unknown>): void {
    this.isSilent = true;
    ignoreFailure(
      first.finally(() => {
        this.isSilent = false;
      }),
    );
  }

  /** The likely cause, if this tab does not answer. */
  hindrance(): Hindrance | undefined {
    const others = [...this.family].filter((other) => other !== this && other.site === this.site);
    const asking = others.find(({ activity: { dialog } }) => dialog && dialog.kind !== "signIn");
    if (asking)
      return {
        label: "a dialog in another tab",
        message: asking.id
          ? `a dialog in [${asking.id}] blocks this page too; open with target "${asking.id}", and answer it`
          : "a dialog in the tab that opened this one blocks it too; answer it there",
      };
    // A pop-up that is on its way to an address is silent too, but it stops no other tab.
    const isStuck = this.isSilent && this.birth.popupFor === "about:blank";
    const silent = isStuck ? this : others.find(({ isSilent }) => isSilent);
    return (
      silent && {
        label: "a pop-up that does not answer",
        message: `the pop-up${silent.id ? ` [${silent.id}]` : ""} seems to have shown a dialog before the extension could reach it, which blocks this page. Have the user answer it, or close the pop-up`,
      }
    );
  }

  /** Near enough, by the last two parts of its host. A blank pop-up is on its opener's. */
  private get site(): string | undefined {
    const url = [this.activity.url, this.birth.popupFor].find((each) => each && each !== "about:blank");
    return url ? URL.parse(url)?.hostname.split(".").slice(-2).join(".") : this.birth.opener?.site;
  }
}
