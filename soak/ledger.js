/** What the clients were told, against what the pages and the application say has happened. */

/** To fail is no wrong verdict, so these keep a product that always fails from passing. */
const LEAST_RIGHT = 0.8;
const LONGEST_OUTAGE_MS = 30_000;

export class Ledger {
  steps = 0;
  slowestMs = 0;
  longestOutageMs = 0;
  verdicts = {};
  faults = [];
  /** For each token, the verdict on the step that should have sent it. */
  claims = new Map();
  /** For each token, whose tab or window it came from, each time that it came. */
  arrivals = new Map();

  arrive(token, owner) {
    this.arrivals.set(token, [...(this.arrivals.get(token) ?? []), owner]);
  }

  /** For each client: how many of its batches there were and went right, and when the last one did. */
  clients = new Map();

  /** `wanted` is the one verdict that each step may get, unless it fails or is skipped. */
  judge(reply, wanted, { client, token, sentBy }) {
    const lines = reply.text.match(/^\d+\. .*/gm) ?? [];
    const given = lines.map((line) => /: (matched|changed|no_change|no_match|failed|skipped)\b/.exec(line)[1]);
    this.steps += wanted.length;
    for (const [at, right] of wanted.entries()) {
      const verdict = given[at] ?? "no verdict";
      this.verdicts[verdict] = (this.verdicts[verdict] ?? 0) + 1;
      if (![right, "failed", "skipped", "no verdict"].includes(verdict))
        this.faults.push(`wrong verdict: ${lines[at]}, for ${right}`);
    }
    if (sentBy !== undefined) this.claims.set(token, lines[sentBy] ?? reply.text);
    const isRight = given.join() === wanted.join();
    const record = this.clients.get(client) ?? { batches: 0, right: 0, rightAt: Date.now() };
    this.clients.set(client, record);
    record.batches++;
    if (isRight) {
      this.noteOutage(client, record);
      Object.assign(record, { right: record.right + 1, rightAt: Date.now() });
    }
    return isRight;
  }

  noteOutage(client, { rightAt }) {
    const ms = Date.now() - rightAt;
    this.longestOutageMs = Math.max(this.longestOutageMs, ms);
    if (ms > LONGEST_OUTAGE_MS) this.faults.push(`no recovery: ${client} got nothing done for ${ms} ms`);
  }

  /** `kills` are those that were certain to hit that client. */
  close(clients) {
    for (const { name, kills } of clients) {
      const record = this.clients.get(name) ?? { batches: 1, right: 0, rightAt: 0 };
      this.noteOutage(name, record);
      if (record.right < record.batches * LEAST_RIGHT && record.batches - record.right > kills)
        this.faults.push(`too many failures: ${name} had ${record.right} of ${record.batches} batches go right`);
    }
    for (const [token, claim] of this.claims) {
      const count = this.arrivals.get(token)?.length ?? 0;
      const mayHaveArrived = /: (changed|no_change)|unknown|vanished/.test(claim);
      if (count === 0 ? /: (changed|no_change)/.test(claim) : !mayHaveArrived)
        this.faults.push(`wrong verdict: ${token} came ${count} times after ${claim}`);
    }
    for (const [token, owners] of this.arrivals) {
      if (owners.length > 1) this.faults.push(`sent twice: ${token}`);
      if (!this.claims.has(token) || !token.startsWith(`${owners[0]}-`))
        this.faults.push(`astray: ${token} came from ${owners[0]}`);
    }
  }
}
