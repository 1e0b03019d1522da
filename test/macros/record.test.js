import { readFileSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { idOf } from "../support/handeye.ts";
import { put, resultOf } from "../support/macros.ts";
import { following } from "../support/models.ts";
import { usePilot } from "../support/pilot.ts";
import { click, press, select, type } from "../support/web.ts";

const pilot = usePilot({ HANDEYE_TIMEOUT_MS: "2000" });
let agent;
let count = 0;
beforeEach(async () => {
  agent = await pilot.user.mcp();
});

async function record(more) {
  const name = `recorded ${++count}`;
  const { text } = await agent.call("macros", { do: "record", name, ...more });
  const script = readFileSync(`${pilot.user.home}/macros/AI Generated/${name}.js`, "utf8");
  const replay = async () => {
    pilot.site.forget();
    resultOf(await (await pilot.user.mcp()).call("run_macro", { macro: name }));
    return pilot.reports;
  };
  return { text, script, replay };
}

test("verified steps become a script that outlasts a new layout, and holds no secret", async () => {
  await pilot.user.cli(["secret", "set", "KEY", "--host", "127.0.0.1"], { input: "k7-dummy-Qx2" });
  const send = `onclick="report([who.value, key.value, size.value, rush.checked]); out.textContent = 'Saved'"`;
  const [who, key, size, rush] = [
    "<input id=who aria-label=Name>",
    "<input id=key type=password aria-label=Key>",
    "<select id=size aria-label=Size><option>S<option>L</select>",
    "<label><input id=rush type=checkbox> Rush</label>",
  ];
  const remove = (name) => `<button onclick="report('${name}')">Delete</button>`;
  const url = pilot.site.page(
    `${who}${key}${size}${rush}<button>Dead</button><button ${send}>Save</button><p id=out></p>
    <table>${["Ann", "Bob"].map((name) => `<tr><td>${name}<td>${remove(name)}`).join("")}</table>`,
    "/orders",
  );
  await agent.open(url);
  await agent.act(click("Dead"));
  await agent.act(
    type("Name", `O'Neil "\\"`),
    type("Key", "{{KEY}}"),
    select("Size", "L"),
    { do: "check", on: "Rush" },
    click("Save", { expect: "Saved" }),
    click('button "Delete" in "Bob"'),
  );
  const heard = [...pilot.reports];
  const { script, replay } = await record();
  expect(script).toBe(String.raw`uiv.goto("${url}");
uiv.page.click('button "Dead"'); // showed no effect
uiv.page.fill('textbox "Name"', 'O\'Neil "\\"');
uiv.page.fill('textbox "Key"', "{{KEY}}");
uiv.page.selectOption('combobox "Size"', "L");
uiv.page.check('checkbox "Rush"');
uiv.page.click('button "Save"');
uiv.waitFor({ text: "Saved" });
uiv.page.click('button "Delete" in "Bob"');
`);

  pilot.site.page(
    `<ul>${["Bob", "Cy", "Ann"].map((name) => `<li><div>${remove(name)}</div><b>${name}</b>`).join("")}</ul><div style="height: 1500px"></div>
    <section><button class=new ${send}>Save</button><p id=out></p><div>${rush}</div><div>${size}${key}<input aria-label=Nickname><button>Dead</button>${who}</div></section>`,
    "/orders",
  );
  expect(await replay()).toEqual(heard);
  pilot.site.page(
    `${who}${key}${size}${rush}<button>Dead</button><button ${send}>Save</button><p id=out></p><ul><li>Bob Junior ${remove("other")}</ul>`,
    "/orders",
  );
  await expect(replay()).rejects.toThrow('nothing visible fitted button "Delete" in "Bob"');
  expect((await agent.call("macros", { do: "record" })).text).toContain("No step has worked since the last record");
});

test("text that spells a key is replayed as text", async () => {
  const text = ["a $", "{KEY_ENTER} b"].join("");
  await agent.open(pilot.site.page(`<input id=note><button onclick="report(note.value)">Go</button>`));
  await agent.act(type("textbox", text), click("Go"));
  expect(await (await record()).replay()).toEqual([text]);
});

test("a password that was typed as it is becomes a placeholder", async () => {
  await agent.open(pilot.site.page("<input type=password aria-label=Key>"));
  await agent.act(type("Key", "swordfish"), { do: "type", text: "marlin" });
  const { text, script } = await record();
  expect([/swordfish|marlin/.test(script), text]).toEqual([
    false,
    expect.stringContaining("handeye secret set PASSWORD"),
  ]);
});

test("tabs, keys, uploads, drags and points are replayed too", async () => {
  put(`${pilot.user.cwd}/a.txt`, "x");
  const popup = pilot.site.page(`<button ondblclick="report('twice')">Allow</button>`);
  await agent.open(
    pilot.site.page(`<a href="${popup}" target=_blank>More</a><input aria-label=Find onkeydown="report(event.key)"><input type=file aria-label=File onchange="report(this.files[0].name)">
    <p draggable=true>Card</p><button ondragover="event.preventDefault()" ondrop="report('dropped')">Bin</button>
    <div style="position: fixed; left: 500px; top: 300px; width: 20px; height: 20px" onclick="report('point')"></div>`),
  );
  const [, first] = /^\[(t\d+)\]/.exec((await agent.call("snapshot")).text);
  const [, second] = /new tab \[(t\d+)\]/.exec((await agent.act(click("More"))).text);
  await agent.call("act", { target: second, steps: [{ do: "double_click", on: "Allow" }] });
  await agent.call("screenshot", { target: first });
  await agent.act(
    press("F2", "Find"),
    press("F3"),
    { do: "upload", on: "File", text: "a.txt" },
    { do: "drag", on: "Card", to: "Bin" },
    { do: "click", x: 510, y: 310 },
  );
  expect(pilot.reports).toEqual(["twice", "F2", "F3", "a.txt", "dropped", "point"]);
  const heard = [...pilot.reports];
  const { text, replay } = await record();
  expect([await replay(), text]).toEqual([heard, expect.stringContaining("goes by coordinates")]);
});

test("a browse run becomes a script that needs no model, with its consent wall as an optional step", async () => {
  const page = `<input aria-label=City id=city><button onclick="report(city.value); this.outerHTML = 'Sent'">Send</button>`;
  const wall = `<div style="position: fixed; inset: 0; background: white"><p>We use cookies.</p><button onclick="this.parentNode.remove()">Reject all</button></div>`;
  await agent.open(pilot.site.page("<p>Elsewhere"));
  await pilot.browse(
    "Send to Oslo",
    pilot.site.page(page + wall, "/send"),
    following(
      [
        ["TYPE_TEXT", "City", "Oslo"],
        ["CLICK", "Send"],
      ],
      "Sent",
    ),
    { agent },
  );
  const { script, replay } = await record({ from: "browse" });
  pilot.models.reset();
  expect([script.split("\n").length, [...(await replay())]]).toEqual([5, ["Oslo"]]);
  pilot.site.page(page, "/send");
  expect([await replay(), pilot.models.requests]).toEqual([["Oslo"], []]);
});

test("a name that markup splits is recorded whole, and replays on no namesake", async () => {
  const page = (last) =>
    `<table>${[`<span>Ann</span> <span>${last}</span>`, "Bob"].map((name) => `<tr><td>${name}<td><button onclick="report(1)">Delete</button>`).join("")}</table>`;
  await agent.open(pilot.site.page(page("Lee"), "/people"));
  await agent.act(click("1"));
  const { script, replay } = await record();
  expect(script).toContain('button "Delete" in "Ann Lee"');
  expect(await replay()).toEqual([1]);
  await agent.open(pilot.site.page(page("Smith")));
  const reply = await agent.call("run_macro", {
    script: `uiv.page.click('button "Delete" in "Ann"')`,
  });
  expect(reply.text).toContain("Ann Smith");
  expect([reply.isError, pilot.reports]).toEqual([true, [1]]);
  await agent.open(
    pilot.site.page(`<table>${[17, 18].map((n) => `<tr><td>Order<td>${n}<td><button>Drop</button>`).join("")}</table>`),
  );
  await agent.act(click('button "Drop" in "17"'));
  expect((await record()).script).toContain('button "Drop" in "Order 17"');
});

describe("a row whose name may stand in several cells", () => {
  const open = (titles, rows) => {
    const row = (cells) =>
      `<tr><td>${cells.replaceAll("|", "<td>")}<td><button>Edit</button><button onclick="report('${cells}')">Delete</button>`;
    const head = titles && `<tr><th>${titles.replaceAll("|", "<th>")}<th>`;
    return agent.open(pilot.site.page(`<table>${head}${rows.map(row).join("")}</table>`, "/staff"));
  };

  const CASES = [
    ["Mary Ann Smith", "First name|Last name|State", ["Mary Ann|Smith|Away", "Bob|Smith|Active"]],
    ["Ann", "State|Name|Role", ["Open|Ann|Admin", "Open|Bob|Guest"]],
    ["Apollo Ann", "Project|Owner name", ["Apollo|Ann", "Gemini|Bob"]],
    ["INV-17", "Invoice|Customer name", ["INV-17|Acme", "INV-18|Brio"]],
    ["Open Ann Lee", "", ["Open|Ann Lee", "Closed|Bob Ray"]],
    ["Ann", "", ["Ann|Active", "Bob|Active"]],
    ["Ann", "", ["Ann"]],
    ["report", "", ["report|today", "notes|yesterday"]],
    ["John Smith", "", ["John|Smith", "John|Doe"]],
    ["John Q. van Dyke", "", ["John|Q.|van Dyke", "Bob|R.|Lee"]],
  ];

  test("is named by its columns' titles, or else by what looks like a name", async () => {
    for (const [, titles, rows] of CASES) await agent.act(click(idOf(await open(titles, rows), "Delete")));
    expect((await record()).script.match(/(?<= in ").*(?=")/g)).toEqual(CASES.map(([name]) => name));
  });

  test("keeps the name that the step gave it, and is replayed on no namesake", async () => {
    await open("", ["John|Smith|Active", "Mary|Smith|Active"]);
    await agent.act(click('button "Delete" in "John Smith"'));
    const { replay } = await record();
    await open("", ["John|Doe|Active", "John|Smith|Away"]);
    expect(await replay()).toEqual(["John|Smith|Away"]);
  });
});
