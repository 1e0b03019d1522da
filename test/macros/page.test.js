import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { put, resultOf, useMacros } from "../support/macros.ts";

const web = useMacros({ HANDEYE_TIMEOUT_MS: "1500" });
const SECRET = "k7-dummy-Qx2";

/** Gives the way to remove it again, since an agent's code does not run on a secret's host. */
async function storeSecret() {
  await web.user.cli(["secret", "set", "KEY", "--host", "127.0.0.1"], { input: SECRET });
  return () => web.user.cli(["secret", "remove", "KEY"]);
}

async function on(html, script, args) {
  await web.show(html);
  return web.value(script, args);
}

test("a macro signs in with a secret and downloads a report, in a tab that goto opens", async () => {
  onTestFinished(await storeSecret());
  const { site } = web;
  site.route("/report.csv", (response, { request }) =>
    request.headers.cookie === "in=yes"
      ? response.setHeader("content-disposition", "attachment").end("month,total\r\nMay,12\r\n")
      : response.writeHead(403).end(),
  );
  site.route("/session", (response, { body }) =>
    response
      .writeHead(303, { location: "/home", "set-cookie": `in=${body === `user=ada&key=${SECRET}` ? "yes" : "no"}` })
      .end(),
  );
  site.page(`<p>Signed in with ${SECRET}</p><a href="/report.csv">Report</a>`, "/home");
  const url = site.page(
    `<form method=post action=/session><input name=user><input name=key type=password><button>Sign in</button></form>`,
  );
  const reply = await web.script(
    `uiv.open(uiv.args.url); uiv.page.fill("name=user", "ada"); uiv.page.type("name=key", "{{KEY}}"); uiv.page.click("button");
    const name = uiv.download("link=Report", { as: "may.csv" });
    uiv.result([name, uiv.csv.read(name), [...uiv.$("p").text].join("")])`,
    { args: { url } },
  );
  expect(resultOf(reply)).toEqual([
    "may.csv",
    [
      ["month", "total"],
      ["May", "12"],
    ],
    "Signed in with {{KEY}}",
  ]);
  expect(readFileSync(web.inHome("downloads/may.csv"), "utf8")).toContain("May,12");
  expect([reply.text.includes(SECRET), reply.text]).toEqual([false, expect.stringContaining('link "Report"')]);
});

describe("finders", () => {
  test("take every kind of locator, through frames and shadow roots", async () => {
    const frame = web.site.foreignPage(
      `<body style="margin: 0"><button id=framed style="width: 60px; height: 20px" onclick="report('framed')">In</button>`,
    );
    const html = `<p id="a:b" class=x>one</p><input name=q value=two><a href=#>three</a><a href=#>three more</a>
      <div><template shadowrootmode=open><b class=x>four</b></template></div><i class=x hidden>five</i>
      <iframe src="${frame}" style="position: fixed; left: 300px; top: 200px; border: 0"></iframe>`;
    const script = `const framed = uiv.findElement("#framed"); uiv.browser.click(framed);
      const ref = /\\[(\\d+)\\] textbox/.exec(uiv.snapshot())[1];
      return [["id=a:b", "link=three", "xpath=//a[2]/text()", "//p", "css=b", 'link "three"'].map((locator) => uiv.$(locator).text), uiv.$("ref=" + ref).value,
        uiv.$$(".x").map((each) => each.text), uiv.findElements(".x", { includeHidden: true }).length, [framed.x, framed.y, framed.scope]]`;
    expect(await on(html, script)).toEqual([
      ["one", "three", "three more", "one", "four", "three"],
      "two",
      ["one", "four"],
      3,
      [330, 210, "browser"],
    ]);
    expect(web.reports).toEqual(["framed"]);
  });

  test("go by role, text, label and attribute", async () => {
    const html = `<nav><button id=a>Save all</button><button id=b>Save</button></nav><p>Total: <b id=c>12 pieces</b></p><label>Your name <input id=d></label>
      <input id=e placeholder="Search here"><span id=f title=Help>?</span><img id=g alt=Logo width=9 height=9><i id=h data-testid=row>x</i>`;
    const script = `return [uiv.getByRole("button", { name: "save" }), uiv.getByRole("button", { name: "Save", exact: true }), uiv.getByText(/\\d+ pieces/), uiv.getByLabel("name"),
      uiv.getByPlaceholder("search"), uiv.getByTitle("Help"), uiv.getByAltText("Logo"), uiv.getByTestId("row")].map((each) => each.getAttribute("id")).join("")
      + uiv.getByRole("button", { all: true }).length + uiv.getByRole("navigation").tag`;
    expect(await on(html, script)).toBe("abcdefgh2nav");
  });

  test("give a frozen copy with its methods, and never a password", async () => {
    const html = `<p> a <b hidden>b</b></p><input type=password value=hunter22><div style="height: 3000px"></div><input type=checkbox checked disabled value=v>`;
    const script = `const [p, key, box] = uiv.$$("p, input"); p.text = "changed"; box.scrollIntoViewIfNeeded();
      return [p.innerText(), p.textContent(), p.text, key.value, key.attributes, box.inputValue(), box.isVisible(), box.isEnabled(), box.isChecked(), uiv.eval("return scrollY > 2000")]`;
    await web.show(html.replace("type=password value=hunter22", "type=password"));
    expect(await web.value(script)).toEqual(["a", " a b", "a", "", { type: "password" }, "v", true, false, true, true]);
    expect(await on(html, `return uiv.$("[type=password]")`)).toMatchObject({
      value: "",
      attributes: expect.not.objectContaining({ value: "hunter22" }),
    });
  });

  test("wait, and then throw or give nothing", async () => {
    const script = `uiv.evaluate(() => { setTimeout(() => out.textContent = "Ready: 7", 300) });
      const optional = { required: false, timeout: 0.1 };
      return [uiv.$("#out", { hasText: true }).text, uiv.$("p", { hasText: "ready", textMatches: ": \\\\d$" }).tag, uiv.$("p", { ...optional, hasText: "no" }), uiv.$$("h1", optional)]`;
    expect(await on("<p id=out><br></p>", script)).toEqual(["Ready: 7", "p", null, []]);
    expect(await web.failure(`uiv.$("h1", { timeout: 0.2 })`)).toBe('line 1: nothing visible fitted "h1" in 0.2 s');
    expect(await web.failure(`uiv.$("p:has-text(a)")`)).toContain("is not valid CSS");
  });

  test("in the snapshot's words take no part of a name, and no one of several", async () => {
    await web.show(
      `<button onclick="report(1)">Delete account</button><button onclick="report(2)">Go</button><button onclick="report(3)">Go</button>`,
    );
    expect(await web.failure(`uiv.page.click('button "Delete"')`)).toContain("nothing visible fitted");
    expect([await web.failure(`uiv.page.click('button "Go"')`), web.reports]).toEqual([
      expect.stringContaining("it fits several"),
      [],
    ]);
  });
});

describe("actions", () => {
  test("set fields, lists and marks", async () => {
    const html = `<form onchange="report([event.target.type === 'checkbox' ? event.target.checked : event.target.value])"><select><option value=Large>Small<option value=m>Medium<option value=l>Large</select>
      <input type=checkbox style="margin-top: 2000px"></form>`;
    const script = `const p = uiv.page; p.selectOption("select", "Large"); p.select("select", "value=Large"); p.select("select", "index=1");
      p.scrollIntoViewIfNeeded("input"); p.check("input"); p.uncheck("input"); return p.setChecked("input", true)`;
    expect(await on(html, script)).toEqual({ verdict: "matched" });
    expect(web.reports.flat()).toEqual(["l", "Large", "m", true, false, true]);
  });

  test("no_match throws before the form is sent, with the line and a marked picture", async () => {
    await web.show(
      `<form onsubmit="report('sent'); return false"><input maxlength=3 style="position: fixed; left: 100px; top: 100px; width: 200px; height: 40px"><button>Send</button></form>`,
    );
    const { text, images, isError } = await web.script(`\nuiv.page.fill("input", "12345");\nuiv.page.click("button")`);
    expect(text).toMatch(
      /error: line 2: type "input": no_match \(it holds "123".*\n {2}line 2 is .*\nmark 1: line 2: type "input"\n~ \[\d+\] textbox.*= "123"/,
    );
    const { data, width } = PNG.sync.read(Buffer.from(images[0].data, "base64"));
    expect([isError, web.reports, [...data.subarray((100 * width + 200) * 4).subarray(0, 3)]]).toEqual([
      true,
      [],
      [200, 0, 60],
    ]);
  });

  test("a form that is held back, or a confirm that is left open, fails the run", async () => {
    await web.show(`<form><input type=email required></form><button onclick="confirm('Sure?')">Erase</button>`);
    expect(await web.failure(`uiv.page.type("input", "nope\${KEY_ENTER}")`)).toMatch(
      /press "enter": no_match \(the form was not sent/,
    );
    expect(await web.failure(`uiv.page.click("button")`)).toContain('ended with the dialog "Sure?" open');
    await web.value(`uiv.page.click('button "Cancel"')`);
    await on(
      `<form onchange="this.checkValidity()"><input required><input type=checkbox id=box></form>`,
      `uiv.page.click("#box")`,
    );
  });

  test("no_change is returned and warned of", async () => {
    await web.show("<button>Dead</button>");
    expect((await web.script(`return uiv.page.click("button").verdict`)).text).toMatch(
      /^line 1: warning: click "button": no_change\nok in .*, with 1 warning\nresult "no_change"$/,
    );
  });

  test("wait for a cover to go, and never click through one", async () => {
    await web.show(
      `<button onclick="report('clicked')">Go</button><div id=cover style="position: fixed; inset: 0">Busy</div>`,
    );
    expect([await web.failure(`uiv.page.click("button")`), web.reports]).toEqual([
      expect.stringContaining("it is covered by"),
      [],
    ]);
    await web.value(`uiv.evaluate("setTimeout(() => cover.remove(), 400)"); uiv.page.click("button")`);
    expect(web.reports).toEqual(["clicked"]);
  });

  test("refuse a match that has turned into something else", async () => {
    await web.show(`<button id=b onclick="report(1)">Save</button>`);
    const failure = await web.failure(
      `const save = uiv.$("#b"); uiv.evaluate("b.textContent = 'Erase'"); uiv.page.click(save)`,
    );
    expect([failure, web.reports]).toEqual([expect.stringContaining("is now"), []]);
  });

  test("of act run as the tool's do, and none is skipped unnoticed", async () => {
    put(`${web.user.cwd}/photo.txt`, "x");
    const html = `<input type=file aria-label=Photo onchange="report(this.files[0].name)"><button onclick="this.textContent = confirm('Sure?')">Ask</button><button>Dead</button>`;
    const script = `uiv.act([{ do: "upload", on: uiv.$("input"), text: "photo.txt" }, { do: "click", on: "Ask" }]); uiv.page.click('button "OK"');
      uiv.waitFor({ text: "true" }); return uiv.snapshot({ find: "true" })`;
    expect([await on(html, script), web.reports]).toEqual([expect.stringContaining('button "true"'), ["photo.txt"]]);
    expect(await web.failure(`uiv.act([{ do: "click", on: "Dead" }, { do: "reload" }])`)).toContain(
      "the steps after it were skipped",
    );
    expect(await web.failure(`uiv.act({ do: "tap" })`)).toContain("uiv.act got a wrong argument");
  });
});

describe("the browser's devices", () => {
  const HEAR = (types, fact) =>
    `<script>for (const type of "${types}".split(" ")) addEventListener(type, (e) => seen.push(${fact})); var seen = []</script>`;

  test("click, move and hold, at points and beside matches", async () => {
    const html = `<body style="user-select: none"><b style="position: fixed; left: 90px; top: 90px; width: 20px; height: 20px"><i></i></b>${HEAR("mousedown mouseup dblclick", "[e.type.slice(-2), e.button, e.x, e.y, +e.shiftKey].join()")}`;
    const script = `const b = uiv.browser; b.click(10, 20); b.mouse.click(uiv.offset(uiv.$("b"), 50, 5), { button: "right" }); b.click("b", { button: "middle" });
      b.keyboard.down("Shift"); b.down(5, 5); b.move(6, 6); b.hover(7, 7); b.mouse.move(8, 8); b.up(); b.keyboard.up("Shift"); b.mouse.down("b"); b.mouse.up(9, 9);
      b.click(1, 1, { clickCount: 2 }); return uiv.eval("return seen.join(' ')")`;
    expect(await on(html, script)).toBe(
      "wn,0,10,20,0 up,0,10,20,0 wn,2,150,105,0 up,2,150,105,0 wn,1,100,100,0 up,1,100,100,0 wn,0,5,5,1 up,0,8,8,1 wn,0,100,100,0 up,0,9,9,0 wn,0,1,1,0 up,0,1,1,0 wn,0,1,1,0 up,0,1,1,0 ck,0,1,1,0",
    );
    expect(await web.failure("uiv.browser.click(5000, 5)")).toContain("is outside");
  });

  test("drag, and turn the wheel", async () => {
    const html = `<p draggable=true>Card</p><div ondragover="event.preventDefault()" ondrop="report('dropped')" style="height: 3000px">Bin</div>`;
    const script = `uiv.browser.down("p"); uiv.browser.move(300, 300); uiv.browser.up(); uiv.browser.mouse.wheel(0, 250); return uiv.eval("return scrollY")`;
    expect([await on(html, script), web.reports]).toEqual([250, ["dropped"]]);
  });

  test("type with keys, and let go of what a failed run holds", async () => {
    const html = `<form onsubmit="report(this.q.value); return false"><input name=q value=old></form>${HEAR("keyup", "e.key")}`;
    const script = `uiv.page.click("input"); uiv.browser.type("\${KEY_CTRL+KEY_A}news\${KEY_BKSP}\${KEY_ENTER}", { nav: true });
      uiv.browser.keyboard.type("er"); uiv.browser.press("Enter"); uiv.browser.keyboard.press("x", { delay: 50 }); uiv.browser.keyboard.down("Control"); throw 1`;
    await web.show(html);
    await web.script(script);
    expect([web.reports, await web.value("return uiv.eval('return seen.slice(-2)')")]).toEqual([
      ["new", "newer"],
      ["x", "Control"],
    ]);
  });
});

describe("secrets and keys", () => {
  beforeAll(storeSecret);

  test("that a page spells stay text", async () => {
    const html = `<p>{{KEY}} {{other}} $\{KEY_ENTER}</p><input id=a><input id=b>
      <button onclick="report([a.value, b.value])">Send</button>`;
    const script = `const { text } = uiv.$("p"); uiv.page.fill("#a", text); uiv.page.click("#b"); uiv.browser.type(text); uiv.page.click("button")`;
    await on(html, script);
    await expect.poll(() => web.reports).toEqual([Array(2).fill("{{KEY}} {{other}} $" + "{KEY_ENTER}")]);
  });

  test("that a file spells stay text, also where the script uses them itself", async () => {
    put(`${web.user.cwd}/rows.csv`, "mine is {{KEY}}\n{{KEY}}\n");
    const script = `const rows = uiv.csv.read("rows");
      uiv.page.fill("#a", "{{KEY}}");
      uiv.page.fill("#b", rows[0][0]); uiv.page.click("button");
      uiv.page.fill("#b", rows[1][0]); uiv.page.click("button");`;
    await web.show(`<input id=a><input id=b><button onclick="report([a.value, b.value])">Send</button>`);
    expect([await web.failure(script), web.reports]).toEqual([
      expect.stringMatching(/^line 4: .*unclear/),
      [[SECRET, "mine is {{KEY}}"]],
    ]);
  });

  test("cannot be read back by an agent's code, though by the user's", async () => {
    const url = web.site.page(`<input id=key oninput="this.setAttribute('value', this.value)">`);
    const [load, fill, spell] = [
      `uiv.goto(${JSON.stringify(url)});`,
      `uiv.page.fill("#key", "{{KEY}}");`,
      `uiv.result(uiv.evaluate("return key.value.length"));`,
    ];
    expect(await web.failure(load + fill + spell)).toContain("this site is given {{KEY}}");
    expect(await web.failure(load + spell)).toContain("this site is given {{KEY}}");
    expect(await web.failure(`${load}${fill} uiv.$("[value^=k]")`)).toContain("holds a password or secret");
    put(web.inHome("macros/mine.js"), load + spell + fill + spell);
    expect(resultOf(await web.call("run_macro", { macro: "mine" }))).toBe(SECRET.length);
  });

  test("cannot be read back from behind thousands of other fields", async () => {
    const url = web.site.page(`${"<input hidden>".repeat(2500)}<input id=key>`);
    const script = `uiv.goto(${JSON.stringify(url)}); uiv.page.fill("#key", "{{KEY}}"); uiv.$("[value^=k]")`;
    expect(await web.failure(script)).toContain("holds a password or secret");
  });
});

test("an agent's code cannot read a password, nor lie in wait for a secret that is stored later", async () => {
  await web.show(`<input type=password value=hunter22>`);
  expect(await web.failure(`uiv.evaluate("return 1")`)).toContain("holds a password or secret");
  await on(`<input id=key>`, `uiv.evaluate("return 1")`);
  onTestFinished(await storeSecret());
  expect(await web.failure(`uiv.page.fill("#key", "{{KEY}}")`)).toContain("could read the secret");
});

test("evaluate takes a function with its argument, and names what the page throws", async () => {
  expect(
    await on("<title>Shop</title>", "return uiv.evaluate(async ({ n }) => [await n + 1, document.title], { n: 1 })"),
  ).toEqual([2, "Shop"]);
  expect(await web.failure("uiv.evaluate('nope()')")).toContain('the page threw "ReferenceError: nope is not defined"');
});

test("tabs are listed, opened, chosen and closed, and a new one is not followed", async () => {
  await web.call("close", { all: true });
  const [second, third] = ["Second", "Third"].map((title) => web.site.page(`<title>${title}</title><h1>${title}</h1>`));
  const script = `const heading = () => uiv.$("h1").text, seen = [];
    uiv.page.click("a"); seen.push(heading()); seen.push(uiv.tabs.select({ newest: true }).index, heading());
    seen.push(uiv.tabs.open(uiv.args.third).index, uiv.tabs.list({ all: true }).filter((tab) => tab.current).length);
    for (const which of [1, { title: "second" }, { url: uiv.args.third }, uiv.tabs.list()[0]]) { uiv.tabs.select(which); seen.push(heading()) }
    uiv.tabs.close(2); seen.push(uiv.tabs.close().url === uiv.args.third, heading()); return seen`;
  expect(await on(`<h1>First</h1><a href="${second}" target=_blank>Go</a>`, script, { third })).toEqual([
    "First",
    2,
    "Second",
    3,
    1,
    "First",
    "Second",
    "Third",
    "First",
    true,
    "Third",
  ]);
});

test("the viewport is resized", async () => {
  expect(await on("<p>x", `uiv.window.resize(500, 400); return uiv.eval("return [innerWidth, innerHeight]")`)).toEqual([
    500, 400,
  ]);
  await web.call("close");
});

test("downloads come by URL, image, button and function", async () => {
  web.site.route("/note.txt", (response) => response.setHeader("content-type", "text/plain").end("inline"));
  const html = `<img src="/note.txt" width=9 height=9><button onclick="Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['made'])), download: 'made.txt' }).click()">Export</button>`;
  const script = `const names = [uiv.download(uiv.args.other), uiv.download("/note.txt"), uiv.download("img"), uiv.download("button"),
    uiv.download(() => uiv.page.click("button"), { as: "own.txt" })]; return [names, names.map((name) => uiv.text.read(name)), uiv.tabs.list().length]`;
  expect(await on(html, script, { other: `${web.site.otherOrigin}/note.txt` })).toEqual([
    ["note.txt", "note (1).txt", "note (2).txt", "made.txt", "own.txt"],
    ["inline", "inline", "inline", "made", "made"],
    1,
  ]);
  expect(await web.failure(`uiv.download(() => {}, { timeout: 0.2 })`)).toContain("no download ended in 0.2 s");
  web.site.route("/expired.csv", (response) =>
    response.writeHead(302, { location: web.site.page("<h1>Sign in") }).end(),
  );
  expect(await web.failure(`uiv.download("/expired.csv", { as: "report.csv" })`)).toContain("gave a web page");
  expect(await web.failure(`uiv.download("/lost.txt")`)).toMatch(/failed/);
});

test("a hidden browser has a clipboard of its own", async () => {
  const script = `uiv.clipboard.write("Zoë"); uiv.page.click("#a"); uiv.browser.press("Control+V"); uiv.page.click("#b"); uiv.browser.press("Control+A"); uiv.browser.press("Control+C");
    const copied = uiv.clipboard.read(); uiv.setVar("!CLIPBOARD", "set"); return [uiv.$("#a").value, copied, uiv.getVar("!CLIPBOARD")]`;
  expect(await on("<input id=a><input id=b value=copied>", script)).toEqual(["Zoë", "copied", "set"]);
});

test("a banner shows only words, and is in nothing's way", async () => {
  const script = `uiv.banner("<b>Wait</b><img src=x onerror=report(1)>", { tone: "green" }); const colour = uiv.pixel(5, 5);
    uiv.page.click("button"); const seen = uiv.snapshot(); uiv.banner(""); return [colour, seen.includes("Wait"), uiv.pixel(900, 5)]`;
  expect([await on(`<button onclick="report('clicked')">Go</button>`, script), web.reports]).toEqual([
    ["#17663a", false, "#ffffff"],
    ["clicked"],
  ]);
});

test("variables, sleep, log and exit", async () => {
  const script = `uiv.setVar("a", { b: 1 }); uiv.setVar("!timeout_wait", 3); const started = Date.now(); uiv.sleep("0.2s"); uiv.sleep(50); uiv.log("a\\nb", "green"); console.log("c", [1]);
    uiv.result([uiv.getVar("a"), uiv.getVar("x", null), uiv.getVar("!TIMEOUT_WAIT"), uiv.getVar("!OS"), uiv.getVar("!BROWSER"), Date.now() - started >= 245]);
    try { uiv.exit("enough") } catch {} finally { uiv.log("unreached") }`;
  const reply = await web.script(script);
  expect(resultOf(reply)).toEqual([{ b: 1 }, null, 3, "linux", "chrome", true]);
  expect(reply.text).toMatch(/^line 1: "a\\nb"\nline 1: "c \[1\]"\nline 3: exit "enough"\nok in/);
  expect(await web.failure("uiv.getVar('nope')")).toContain('there is no variable "nope"');
});
