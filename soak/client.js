/** One MCP client that works without pause, and starts afresh after every failure. */

/** The default timeout, and the longest that a step settles. */
const DEADLINE_MS = 15_000;
const SAVES_EVERY = 10;

const click = (on) => ({ do: "click", on });
const type = (on, text) => ({ do: "type", on, text });

export const pageFor = (owner) => `<title>Desk ${owner}</title>
  <label>Note <input id=note></label> <label>Code <input maxlength=3></label> <label><input type=checkbox> Flag</label>
  <button id=send>Send</button> <button id=later>Later</button> <button>Dead</button> <p id=out></p>
  <script>send.onclick = async () => { await report([note.value, "${owner}"]); out.textContent = note.value };
  later.onclick = () => setTimeout(send.onclick, 20)</script>`;

/** Each gives the steps, their right verdicts, and which of them sends the token. */
const IN_TAB = [
  (token) => [[type("Note", token), click("Send")], ["matched", "changed"], 1],
  (token) => [
    [type("Note", token), click("Dead")],
    ["matched", "no_change"],
  ],
  (token) => [[type("Note", token), click("Later")], ["matched", "changed"], 1],
  (token) => [
    [{ do: "check", on: "Flag" }, { do: "uncheck", on: "Flag" }, type("Code", token)],
    ["matched", "matched", "no_match"],
  ],
];
/** The window prints what is entered, and shows nothing for it. */
const IN_WINDOW = [
  (token) => [[type("Name", token), { do: "press", text: "Enter" }], ["matched", "no_change"], 1],
  () => [[click('button "Dead"')], ["no_change"]],
];

export class SoakClient {
  /** What its one macro may hold: the last script that was acknowledged, or one that was sent since. */
  scripts = [undefined];
  saves = 0;
  rounds = 0;
  deaths = 0;

  /** `place` is what `open` takes. */
  constructor(name, place, user, ledger) {
    Object.assign(this, { name, place, user, ledger });
  }

  /** Its process dies, with whatever call it is in. */
  vanish() {
    const pid = this.agent?.transport.pid;
    if (pid && process.kill(pid, "SIGKILL")) this.deaths++;
  }

  async call(tool, args) {
    this.agent ??= await this.user.mcp({ name: this.name });
    const started = performance.now();
    const reply = await this.agent.call(tool, args, { timeout: DEADLINE_MS }).catch((error) => {
      if (/timed out/i.test(error.message)) this.ledger.faults.push(`no answer in time: ${tool} of ${this.name}`);
      this.agent = undefined;
      return { text: "vanished", isError: true };
    });
    if (reply.text.includes("fault of its own")) this.ledger.faults.push(reply.text);
    this.ledger.slowestMs = Math.max(this.ledger.slowestMs, performance.now() - started);
    return reply;
  }

  async workWhile(goesOn) {
    const batches = this.place.url ? IN_TAB : IN_WINDOW;
    for (let isReady = false; goesOn(); ) {
      isReady ||= !(await this.call("open", this.place)).isError;
      if (!isReady) continue;
      const token = `${this.name}-${++this.rounds}`;
      const [steps, wanted, sentBy] = batches[this.rounds % batches.length](token);
      isReady = this.ledger.judge(await this.call("act", { steps }), wanted, { client: this.name, token, sentBy });
      if (this.rounds % SAVES_EVERY === 1) await this.save(`// ${token}\n`.repeat(500));
    }
  }

  async save(script) {
    const { name } = this;
    await this.call("macros", { do: "read", name });
    this.scripts.push(script);
    if ((await this.call("macros", { do: "save", name, script })).isError) return;
    this.scripts = [script];
    this.saves++;
  }
}
