import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { connect } from "../../dist/index.js";
import { idOf, verdicts } from "../support/handeye.ts";
import { following } from "../support/models.ts";
import { statusOf, stepsOf, usePilot } from "../support/pilot.ts";
import { click } from "../support/web.ts";

const pilot = usePilot();

const SEND = `<button onclick="report('sent'); out.textContent = 'Sent'">Send</button><p id=out>`;
const sending = following([["CLICK", "Send"]], "Sent");
const always =
  (label) =>
  ({ elements }) => ({ operation: "CLICK", target: elements.find((each) => each.label === label).index });
const calls = () => pilot.models.requests.length;

describe("the result", () => {
  test("has the status, the steps, the cost and a snapshot whose numbers work", async () => {
    const reply = await pilot.browse("Send it", `${SEND}</p><button onclick="report('undone')">Undo</button>`, sending);
    expect(reply.text.split("\n").slice(0, 3)).toEqual([
      "status: done",
      '1. click button "Send": changed',
      `cost: 2 model calls, ${pilot.models.tokens} tokens`,
    ]);
    expect([reply.isError, reply.images, calls()]).toEqual([false, [], 2]);
    expect(verdicts(await pilot.act(click(idOf(reply, "Undo"))))).toEqual(["changed"]);
    expect(pilot.reports).toEqual(["sent", "undone"]);
  });

  test("of a run that is not done has a picture and a hint, and the run goes on without a url", async () => {
    const reply = await pilot.browse("Send it", SEND, () => ({ operation: "BLOCKED" }));
    expect(reply.text).toMatch(/^status: blocked.*\nhint: Take over with act/);
    expect(PNG.sync.read(Buffer.from(reply.images[0].data, "base64")).width).toBeGreaterThan(300);
    pilot.models.mind = sending;
    expect(statusOf(await pilot.call("browse", { goal: "Send it" }))).toBe("done");
    expect(pilot.site.requests.filter(({ path }) => path.startsWith("/page"))).toHaveLength(1);
  });

  test("names a redirect, with the address that was asked for", async () => {
    const location = pilot.site.page("<h1>Sign in first</h1>");
    const url = pilot.site.route("/orders", (response) => response.writeHead(302, { location }).end());
    expect((await pilot.browse("Send it", url, sending)).text).toContain(`reason: redirected\nrequested_url: ${url}\n`);
  });

  test("comes step by step as progress, and as data on the command line", async () => {
    pilot.models.mind = sending;
    const lines = [];
    const onprogress = ({ message }) => lines.push(message);
    await pilot.call("browse", { goal: "Send it", url: pilot.site.page(SEND) }, { onprogress });
    expect(lines).toEqual(['1. click button "Send": changed']);

    expect((await pilot.user.cli(["browse", "Send it", "--url", pilot.site.page(SEND)])).stderr).toBe(`… ${lines[0]}`);
    const { stdout, status } = await pilot.user.cli([
      "--json",
      "browse",
      "Send it",
      "--url",
      pilot.site.page("<p>Empty"),
    ]);
    expect([status, JSON.parse(stdout)]).toMatchObject([1, { status: "blocked", steps: [], model_calls: 1 }]);
  });

  test("of a long run is collected with wait", async () => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    pilot.models.intercept = () => (calls() === 2 ? held : undefined);
    pilot.models.mind = sending;
    const handeye = connect({ env: pilot.user.env, cwd: pilot.user.cwd });
    await handeye.call("open", { url: pilot.site.page(SEND) });
    const early = await handeye.call("browse", { goal: "Send it" }, { answerWithinMs: 10 });
    expect(early.text).toContain('use wait with run "r1"');
    await expect.poll(calls).toBe(2);
    expect((await handeye.call("wait", { run: "r1", timeout_ms: 0 })).text).toContain('latest: 1. click button "Send"');
    release();
    expect(statusOf(await handeye.call("wait", { run: "r1" }))).toBe("done");
    await handeye.close();
  });

  test("a page that cannot be loaded is an error, and costs no call", async () => {
    const url = pilot.site.route("/broken", (response) => response.destroy());
    expect([(await pilot.browse("Send it", url, sending)).text, calls()]).toEqual([
      expect.stringMatching(/^error: /),
      0,
    ]);
  });
});

describe("what is offered", () => {
  const links = Array.from(
    { length: 700 },
    (_, i) => `<p><a href="#${i}" onclick="report(${i}); this.textContent = 'Opened'; return false">Item ${i}</a>`,
  ).join("");

  test.each(["jev", "chat"])("to %s is paged where the goal's words do not lead to it", async (name) => {
    const wanted = following([["CLICK", "Item 699"], ["MORE_ELEMENTS"]], "Opened");
    const reply = await pilot.browse("Open the last one", links, wanted, { agent: pilot[name] });
    expect([statusOf(reply), pilot.reports]).toEqual(["done", [699]]);
  });

  test("shrinks when the service finds it too large", async () => {
    pilot.models.mostTokens = 6000;
    expect(statusOf(await pilot.browse("Open item 512", links, following([["CLICK", "Item 512"]], "Opened")))).toBe(
      "done",
    );
    expect(pilot.reports).toEqual([512]);
  });

  test("includes scrolling a pane that loads as it goes", async () => {
    const page = `<div role=region aria-label=Feed style="height: 100px; overflow: auto" onscroll="this.innerHTML = '<p>Older posts'"><p style="height: 400px">Posts</div>`;
    const reply = await pilot.browse("See older posts", page, following([["SCROLL_DOWN", "Feed"]], "Older"));
    expect([statusOf(reply), stepsOf(reply)]).toEqual(["done", ['scroll region "Feed" "down": changed']]);
  });

  test("includes the way back from a wrong turn, and from a pop-up", async () => {
    const wrong = pilot.site.page("<h1>Adverts</h1>");
    const page = `<a href="${wrong}">Here</a> <a href="${wrong}" target=_blank>There</a>${SEND}`;
    const order = [always("Here"), () => ({ operation: "GO_BACK" }), always("There"), () => ({ operation: "GO_BACK" })];
    const reply = await pilot.browse("Send it", page, (view) => (order.shift() ?? sending)(view));
    expect([statusOf(reply), verdicts(reply)]).toEqual(["done", Array(5).fill("changed")]);
    expect((await pilot.call("list_targets")).text).not.toContain(wrong);
  });

  test("a run that ends in a pop-up leaves that current", async () => {
    const reply = await pilot.browse(
      "Send it",
      `<a href="${pilot.site.page(SEND)}" target=_blank>Mail</a>`,
      following(
        [
          ["CLICK", "Send"],
          ["CLICK", "Mail"],
        ],
        "Sent",
      ),
    );
    expect(reply.text).toMatch(/note: the run followed a new tab/);
    expect((await pilot.call("snapshot")).text).toContain('"Sent"');
  });
});

describe("verdicts", () => {
  test("feed the next decision", async () => {
    const mind = (view) => (view.recent_actions.length === 0 ? always("Dead")(view) : sending(view));
    expect(verdicts(await pilot.browse("Send it", `<button>Dead</button>${SEND}`, mind))).toEqual([
      "no_change",
      "changed",
    ]);
    const { recent_actions, elements } = pilot.models.requests[1].body.state;
    expect(recent_actions).toEqual([
      { action: 'click button "Dead"', kind: "CLICK", page_changed: false, verdict: "no_change" },
    ]);
    expect(elements[0].tried).toBe("no_change");
  });

  test("a decision outlives a page that was drawn anew meanwhile", async () => {
    const page = `<main id=app>${SEND}</main><script>new EventSource("/redraw").onmessage = () => app.innerHTML += ""</script>`;
    let stream;
    pilot.site.route("/redraw", (response) => {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      stream.flushHeaders();
    });
    pilot.models.intercept = async () => {
      if (calls() === 1) await new Promise((resolve) => stream.write("data: now\n\n", () => setTimeout(resolve, 200)));
    };
    const reply = await pilot.browse("Send it", page, sending);
    expect([stepsOf(reply), pilot.reports, calls()]).toEqual([['click button "Send": changed'], ["sent"], 2]);
  });

  test("an alert is noted, and a confirm is the model's to answer", async () => {
    const page = `<button onclick="alert('Careful'); report(confirm('Really?')); out.textContent = 'Answered'">Send</button><p id=out>`;
    const reply = await pilot.browse(
      "Try to send, then cancel",
      page,
      following(
        [
          ["CLICK", "Cancel"],
          ["CLICK", "Send"],
        ],
        "Answered",
      ),
    );
    expect(reply.text).toContain('2. click button "Cancel" in "Really?": changed\nnote: alert "Careful" was accepted');
    expect(pilot.reports).toEqual([false]);
  });
});

describe("done is only a claim", () => {
  test.each([
    ["jev", { operation: "DONE", isMet: false }, "the screen does not show the goal met"],
    ["chat", { operation: "DONE", evidence: "Sent" }, '"Sent" is not on the screen'],
  ])("which %s has to back", async (name, claim, doubt) => {
    const stubborn = await pilot.browse("Send it", SEND, () => claim, { agent: pilot[name] });
    expect([statusOf(stubborn), stepsOf(stubborn)]).toEqual(["stuck", [`done: no_match (${doubt})`]]);
    const learning = (view) => (view.recent_actions.length === 0 ? claim : sending(view));
    expect(statusOf(await pilot.browse("Send it", SEND, learning, { agent: pilot[name] }))).toBe("done");
  });

  test("which a screen that has moved on puts in doubt", async () => {
    let fail;
    pilot.site.route("/verdict", (response) => {
      fail = () => response.end("Sent 0");
    });
    pilot.models.intercept = async () => {
      if (calls() === 1) await new Promise((resolve) => setTimeout(resolve, 200, fail()));
    };
    const page = `<p id=out>Sent 3</p><script>new Worker(URL.createObjectURL(new Blob(["fetch('${pilot.site.origin}/verdict').then((r) => r.text()).then(postMessage)"]))).onmessage = ({ data }) => out.textContent = data</script>`;
    await pilot.show(page);
    await expect.poll(() => fail).toBeDefined();
    pilot.models.mind = following([], "Sent 3");
    expect(statusOf(await pilot.call("browse", { goal: "Send it" }))).toBe("blocked");
  });
});

describe("bounds", () => {
  const COUNTER = `<button onclick="report(++out.textContent)">More</button><p id=out>0</p>`;
  const MENU = `<button onclick="list.hidden = !list.hidden">Menu</button><p id=list hidden>${["A", "B", "C"].map((name) => `<button onclick="report('${name}'); list.hidden = true">${name}</button>`).join("")}</p>`;

  test("steps", async () => {
    const reply = await pilot.browse("Count on", COUNTER, always("More"), { max_steps: 6 });
    expect([statusOf(reply), pilot.reports]).toEqual(["budget", [1, 2, 3, 4, 5, 6]]);
    expect(statusOf(await pilot.browse("Send it", SEND, sending, { max_steps: 1 }))).toBe("done");
  });

  test("time", async () => {
    pilot.models.delayMs = 400;
    const reply = await pilot.browse("Count on", COUNTER, always("More"), { timeout_ms: 1500 });
    expect([statusOf(reply), reply.images.length]).toEqual(["timeout", 1]);
    expect(stepsOf(reply).length).toBeGreaterThan(0);
  });

  test("no progress: a dead button is pressed once, and three dead ones end the run", async () => {
    const page = [..."ABCD"].map((name) => `<button>${name}</button>`).join("");
    const once = await pilot.browse("Send it", page, always("A"));
    expect([statusOf(once), verdicts(once), calls()]).toEqual(["stuck", ["no_change"], 2]);
    const each = await pilot.browse("Send it", page, (view) => always("ABCD"[view.recent_actions.length])(view));
    expect([statusOf(each), verdicts(each).length]).toEqual(["stuck", 3]);
  });

  test("a request with no visible effect is not sent twice", async () => {
    expect(statusOf(await pilot.browse("Pay", `<button onclick="report('paid')">Pay</button>`, always("Pay")))).toBe(
      "stuck",
    );
    expect(pilot.reports).toEqual(["paid"]);
  });

  test.each([
    ["a quiet page", ""],
    ["a page with a ticker", "<p id=rate>0</p><script>setInterval(() => rate.textContent = Math.random(), 5)</script>"],
  ])("a menu that is opened and closed on %s", async (_, ticker) => {
    pilot.models.delayMs = 30;
    const reply = await pilot.browse("Send it", MENU + ticker, always("Menu"));
    expect([statusOf(reply), verdicts(reply).length]).toEqual(["stuck", 3]);
  });

  test("a refused text may be corrected, and a step that an alert confirms may be repeated", async () => {
    const page = `<input aria-label=Phone oninput="if (/\\D/.test(this.value)) this.value = ''"><button onclick="report('added'); alert('Added')">Add</button>`;
    const moves = [["TYPE_TEXT", "1", "+47"], ["TYPE_TEXT", "1", "47"], ["CLICK", "2"], ["CLICK", "2"], ["DONE"]];
    const reply = await pilot.browse("Add two", page, ({ recent_actions: { length } }) => {
      const [operation, target, text] = moves[length];
      return { operation, target, text };
    });
    expect([statusOf(reply), pilot.reports]).toEqual(["done", ["added", "added"]]);
  });

  test("a menu may be opened again for another entry", async () => {
    const order = ["Menu", "A", "Menu", "B", "Menu", "C"];
    const reply = await pilot.browse("Run all", MENU, (view) =>
      order[0] ? always(order.shift())(view) : { operation: "DONE" },
    );
    expect([statusOf(reply), pilot.reports]).toEqual(["done", ["A", "B", "C"]]);
  });

  test("waiting costs no call while only figures change", async () => {
    await pilot.show(
      `<p id=out>0 %</p><script>let done = 0; setInterval(() => out.textContent = (done += 2) < 100 ? done + " %" : "Sent", 40)</script>`,
    );
    pilot.models.mind = following([["WAIT"]], "Sent");
    const reply = await pilot.call("browse", { goal: "Wait for it" });
    expect([statusOf(reply), stepsOf(reply), calls()]).toEqual(["done", ["wait: changed"], 2]);
  });
});
