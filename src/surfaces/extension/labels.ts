/** A client remembers a label, so that must not pass to a profile with other logins when the hub restarts. */

import * as z from "zod";
import { PrivateFile } from "../../files/private-file.ts";
import type { Introduction } from "./port.ts";

/** An add-on that is loaded anew is another instance, so labels must come free in the end. */
const KEPT_MS = 7 * 24 * 3_600_000;

const entry = z.object({ instance: z.string(), label: z.string(), seenAt: z.number() });

export class Labels {
  private readonly file: PrivateFile<z.infer<typeof entry>>;
  private known: z.infer<typeof entry>[] = [];

  constructor(home: string) {
    this.file = new PrivateFile(home, { name: "browsers", version: 1, entry, ifDamaged: ". Delete it" });
  }

  get isEmpty(): boolean {
    return this.known.length === 0;
  }

  load(): void {
    if (this.isEmpty) this.known = this.file.read().filter(({ seenAt }) => Date.now() - seenAt < KEPT_MS);
  }

  /** Also renews the browser's hold on it. */
  give({ instance, family, lastLabel = "" }: Introduction): string {
    const others = this.known.filter((each) => each.instance !== instance);
    const isFree = (label: string): boolean =>
      new RegExp(`^${family}#\\d{1,3}$`).test(label) && !others.some((each) => each.label === label);
    const own = this.known.find((each) => each.instance === instance)?.label ?? lastLabel;
    const numbered = Array.from({ length: others.length + 1 }, (_, at) => `${family}#${at + 1}`);
    const label = [own, ...numbered].find(isFree) as string;
    this.known = [...others, { instance, label, seenAt: Date.now() }];
    // A full disk must not keep a browser out.
    this.file.change(() => this.known).catch(() => {});
    return label;
  }
}
