/** A tab's history since we came. Firefox shows none to an extension. */
export class History {
  private urls: string[];
  private at = 0;
  /** Where a move that we have asked for should end. */
  private aim?: number;

  constructor(url: string) {
    this.urls = [url];
  }

  describe(): { currentIndex: number; entries: { id: number; url: string }[] } {
    return { currentIndex: this.at, entries: this.urls.map((url, id) => ({ id, url })) };
  }

  /** Gives how many entries away that is. */
  aimAt(entryId: number): number {
    this.aim = entryId;
    return entryId - this.at;
  }

  /** `how` is a type of the Navigation API. */
  note(url: string, how: string): void {
    if (how === "push") this.urls = [...this.urls.slice(0, ++this.at), url];
    else if (how === "traverse") {
      const near = [this.aim ?? this.at - 1, this.at + 1, this.urls.indexOf(url)];
      this.at = near.find((at) => this.urls[at] === url) ?? this.aim ?? this.at;
    }
    this.urls[this.at] = url;
    this.aim = undefined;
  }
}
