import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { beforeAll, describe, expect, test } from "vitest";
import { scriptTag } from "../support/bundle.ts";
import { outline, verdicts } from "../support/handeye.ts";
import { click, press, select, type, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "3000" });

/** Runs the steps, checks their verdicts, and gives the state that the application itself then sends. */
async function stateAfter(steps, expected = steps.map(() => "matched")) {
  const reply = await web.act(...steps);
  expect(verdicts(reply), reply.text).toEqual(expected);
  await web.act(click("Save"));
  return web.reports.at(-1);
}

describe("Material UI on React", () => {
  let url;
  beforeAll(async () => {
    const app = `
      import { useState } from "react";
      import { createRoot } from "react-dom/client";
      import * as M from "@mui/material";
      function App() {
        const [state, setState] = useState({ name: "Old", size: "", tags: [], city: null, volume: 20, day: "", alerts: false, plan: "free", stars: 0, tab: 0 });
        const [isOpen, setOpen] = useState(false);
        const [menuAt, setMenuAt] = useState(null);
        const set = (key) => (value) => setState((old) => ({ ...old, [key]: value }));
        const field = (key) => ({ value: state[key], onChange: (event) => set(key)(event.target.value) });
        const choice = (key) => ({ value: state[key], onChange: (_event, value) => set(key)(value) });
        const items = (names) => names.map((name) => <M.MenuItem key={name} value={name}>{name}</M.MenuItem>);
        return <M.Stack spacing={1} sx={{ width: 400 }}>
          <M.TextField label="Name" {...field("name")} error={!state.name} helperText={state.name ? " " : "A name is needed"} />
          <M.TextField select label="Size" {...field("size")}>{items(["Small", "Large"])}</M.TextField>
          <M.TextField select label="Tags" slotProps={{ select: { multiple: true } }} {...field("tags")}>{items(["Red", "Green", "Blue"])}</M.TextField>
          <M.Autocomplete options={["Lima", "Lisbon", "Oslo"]} {...choice("city")} renderInput={(params) => <M.TextField {...params} label="City" />} />
          <M.TextField type="date" label="Day" {...field("day")} />
          <M.Slider aria-label="Volume" {...choice("volume")} />
          <M.FormControlLabel label="Alerts" control={<M.Switch checked={state.alerts} onChange={(_event, value) => set("alerts")(value)} />} />
          <M.RadioGroup row {...choice("plan")}>{["free", "pro"].map((plan) => <M.FormControlLabel key={plan} label={plan} value={plan} control={<M.Radio />} />)}</M.RadioGroup>
          <M.Rating {...choice("stars")} />
          <M.Tabs {...choice("tab")}><M.Tab label="One" /><M.Tab label="Two" /></M.Tabs>
          <div>
            <M.Tooltip title="Does nothing" describeChild><M.Button variant="contained">Dead</M.Button></M.Tooltip>
            <M.Button onClick={() => setOpen(true)}>Erase</M.Button>
            <M.Button onClick={(event) => setMenuAt(event.currentTarget)}>More</M.Button>
            <M.Button onClick={() => report(state)}>Save</M.Button>
          </div>
          <M.Menu open={Boolean(menuAt)} anchorEl={menuAt}><M.MenuItem onClick={() => (setMenuAt(null), set("name")("Copy"))}>Duplicate</M.MenuItem></M.Menu>
          <M.Dialog open={isOpen}><M.DialogTitle>Erase it?</M.DialogTitle><M.Button onClick={() => (setOpen(false), set("name")(""))}>Yes</M.Button></M.Dialog>
        </M.Stack>;
      }
      createRoot(document.getElementById("app")).render(<App />);`;
    url = web.site.page(`<div id="app"></div>${await scriptTag(web.site, app)}`);
  });

  test("every kind of field reaches the application's state", async () => {
    const page = await web.open(url);
    expect(page.text).not.toContain("clickable");
    const state = await stateAfter([
      type("Name", "Ada"),
      select("Size", "Large"),
      { do: "select", on: "Tags", values: ["Red", "Blue"] },
      select("City", "Lisbon"),
      type("Day", "2026-04-28"),
      type("Volume", "65"),
      { do: "check", on: "Alerts" },
      { do: "check", on: "pro" },
      { do: "check", on: "4 Stars" },
    ]);
    expect(state).toEqual({
      name: "Ada",
      size: "Large",
      tags: ["Red", "Blue"],
      city: "Lisbon",
      volume: 65,
      day: "2026-04-28",
      alerts: true,
      plan: "pro",
      stars: 4,
      tab: 0,
    });
  });

  test("a choice of several replaces the one before", async () => {
    await web.open(url);
    const choose = (...values) => ({ do: "select", on: "Tags", values });
    expect(await stateAfter([choose("Red", "Blue"), choose("Blue", "Green")])).toMatchObject({
      tags: ["Blue", "Green"],
    });
  });

  test("a dead button is no_change despite its ripple, its tooltip and the field before it", async () => {
    await web.open(url);
    for (const steps of [[], [], [type("Name", "Ada")]]) {
      const reply = await web.act(...steps, click("Dead"));
      expect(verdicts(reply).at(-1), reply.text).toBe("no_change");
    }
  });

  test("a town that was typed but not chosen is dropped by its field, which holds back the next button once", async () => {
    await web.open(url);
    expect((await web.act(type("City", "Li"), click("Dead"))).text).toContain('no_match (combobox "City" was emptied');
    expect(verdicts(await web.act(click("Dead")))).toEqual(["no_change"]);
  });

  test("a dialog hides the page, and tabs, menus and messages work", async () => {
    await web.open(url);
    const asked = await web.call("act", { steps: [click("Erase")], look: "snapshot" });
    expect(asked.text).toMatch(/dialog "Erase it\?"[\s\S]*button "Yes"\n\(the dialog blocks the rest of the page\)$/i);
    expect((await web.act(click("Yes"))).text).toMatch(/textbox "Name" invalid[\s\S]*"A name is needed"/);
    const steps = [click("Two"), click("More"), click("Duplicate")];
    expect(await stateAfter(steps, ["changed", "changed", "changed"])).toMatchObject({ tab: 1, name: "Copy" });
  });
});

describe("Shoelace web components", () => {
  let url;
  beforeAll(async () => {
    const parts = "input textarea select option checkbox switch range radio radio-group button dialog details".split(
      " ",
    );
    const imports = parts.map((part) => `import "@shoelace-style/shoelace/dist/components/${part}/${part}.js";`);
    const theme = readFileSync(
      createRequire(import.meta.url).resolve("@shoelace-style/shoelace/dist/themes/light.css"),
      "utf8",
    );
    const options = (names) => names.map((name) => `<sl-option value="${name}">${name}</sl-option>`).join("");
    url =
      web.site.page(`<style>${theme}</style>${await scriptTag(web.site, imports.join(""))}<form id="sheet" style="width: 400px">
      <sl-input name="who" label="Name" value="Old"></sl-input><sl-input name="pin" label="PIN" type="password" password-toggle></sl-input>
      <sl-select name="size" label="Size">${options(["Small", "Large"])}</sl-select>
      <sl-select name="tags" label="Tags" multiple>${options(["Red", "Green", "Blue"])}</sl-select>
      <sl-checkbox name="terms">Terms</sl-checkbox> <sl-switch name="alerts">Alerts</sl-switch><sl-range name="volume" label="Volume"></sl-range>
      <sl-radio-group name="plan" label="Plan" value="free"><sl-radio value="free">Free</sl-radio><sl-radio value="pro">Pro</sl-radio></sl-radio-group>
      <sl-details summary="Extras"><sl-textarea name="note" label="Note" rows="1"></sl-textarea></sl-details></form>
      <sl-button>Dead</sl-button> <sl-button onclick="ask.show()">Ask</sl-button> <sl-button onclick="report([...new FormData(sheet)].join(' '))">Save</sl-button>
      <sl-dialog id="ask" label="Sure?"><sl-button onclick="ask.hide()">Yes</sl-button></sl-dialog>`);
  });

  test("every kind of field reaches the form", async () => {
    const page = await web.open(url);
    expect(outline(page)).toContain('[#] textbox "Name" = "Old"');
    const steps = [
      type("Name", "Ada"),
      type("PIN", "4711"),
      select("Size", "Large"),
      { do: "select", on: "Tags", values: ["Red", "Blue"] },
      { do: "check", on: "Terms" },
      { do: "check", on: "Alerts" },
      type("Volume", "65"),
      { do: "check", on: "Pro" },
      click("Extras", { expect: "Note" }),
      type("Note", "Hi"),
    ];
    expect((await stateAfter(steps)).split(" ").sort()).toEqual(
      "alerts,on note,Hi pin,4711 plan,pro size,Large tags,Blue tags,Red terms,on volume,65 who,Ada".split(" "),
    );
  });

  test("a dead button is no_change, and a dialog hides the page", async () => {
    await web.open(url);
    for (const steps of [[], [type("Name", "Ada")]])
      expect((await web.act(...steps, click("Dead"))).text).toMatch(/click \S+ no_change/);
    const asked = await web.call("act", { steps: [click("Ask")], look: "snapshot" });
    expect(asked.text).toContain('dialog "Sure?"');
    expect(asked.text).not.toContain("Dead");
    expect((await web.act(click("Yes"))).text).toContain('button "Dead"');
  });
});

test("ProseMirror takes paragraphs, more at the caret, and nothing", async () => {
  const app = `
    import { EditorState } from "prosemirror-state";
    import { EditorView } from "prosemirror-view";
    import { schema } from "prosemirror-schema-basic";
    import { keymap } from "prosemirror-keymap";
    import { baseKeymap } from "prosemirror-commands";
    const doc = schema.node("doc", null, ["Old", "text"].map((text) => schema.node("paragraph", null, schema.text(text))));
    const view = new EditorView(app, { state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }), attributes: { "aria-label": "Story", style: "white-space: pre-wrap" } });
    save.onclick = () => report(view.state.doc.children.map((paragraph) => paragraph.textContent));`;
  await web.show(`<div id="app"></div><button id="save">Save</button>${await scriptTag(web.site, app)}`);
  expect(await stateAfter([type("Story", "One <b>\nTwo 世界")])).toEqual(["One <b>", "Two 世界"]);
  await web.act(press("ControlOrMeta+End", "Story"));
  const more = [press("Enter"), type(undefined, "Three")];
  expect(await stateAfter(more, ["changed", "matched"])).toEqual(["One <b>", "Two 世界", "Three"]);
  expect(await stateAfter([type("Story", "")])).toEqual([""]);
});

const EDITORS = {
  "CodeMirror 6": `
    import { basicSetup, EditorView } from "codemirror";
    const extensions = [basicSetup, EditorView.contentAttributes.of({ "aria-label": "Code" }), EditorView.theme({ "&": { height: "200px" } })];
    const view = new EditorView({ parent: app, doc: old, extensions });
    save.onclick = () => report(view.state.doc.toString());`,
  "CodeMirror 5": `
    import CodeMirror from "codemirror5";
    import "codemirror5/addon/edit/closebrackets.js";
    import css from "codemirror5/lib/codemirror.css";
    document.head.append(Object.assign(document.createElement("style"), { textContent: css }));
    const view = CodeMirror(app, { value: old, lineNumbers: true, autoCloseBrackets: true, screenReaderLabel: "Code" });
    save.onclick = () => report(view.getValue());`,
  Ace: `
    import ace from "ace-builds";
    const view = ace.edit(app, { value: old, maxLines: 12, textInputAriaLabel: "Code" });
    view.textInput.getElement().ariaLabel = "Code";
    save.onclick = () => report(view.getValue());`,
};

describe.each(Object.keys(EDITORS))("%s", (editor) => {
  const show = async () => {
    const script = await scriptTag(web.site, `const old = "old\\n".repeat(400); ${EDITORS[editor]}`);
    const page = await web.show(`<div id="app"></div><button id="save">Save</button>${script}`);
    expect(outline(page)).toMatch(/\[#\] textbox "Code.*" = "old\\nold/);
    expect(outline(page)).not.toMatch(/clickable|"2"/);
  };

  test.each(['function f(a) {\n  if (a) {\n\n    return ["x", 1];\n  }\n}', "f(", 'say("hi")'])(
    "takes %j as it is, although it closes brackets and indents",
    async (code) => {
      await show();
      expect(await stateAfter([type("Code", code)])).toBe(code);
    },
  );

  test("takes a text of which it draws only a part", async () => {
    await show();
    const code = Array.from({ length: 600 }, (_, i) => `line(${i});`).join("\n");
    expect(await stateAfter([type("Code", code)], ["changed"])).toBe(code);
  });
});

test.each([false, true])(
  "SortableJS reorders and moves between lists, with forceFallback %s",
  async (forceFallback) => {
    const app = `
    import Sortable from "sortablejs";
    const lists = [todo, done].map((list) => Sortable.create(list, { group: "all", animation: 150, forceFallback: ${forceFallback} }));
    save.onclick = () => report(lists.map(({ el }) => el.innerText.split("\\n").join(" ")));`;
    await web.show(`<style>ul { float: left; width: 200px } li { padding: 12px; border: 1px solid }</style><button id="save">Save</button>
    <ul id="todo"><li>Ant<li>Bee<li>Cat<li>Dog</ul><ul id="done"><li>Eel</ul>${await scriptTag(web.site, app)}`);
    const drag = (on, to) => stateAfter([{ do: "drag", on, to }], ["changed"]);
    expect(await drag("Ant", "Cat")).toEqual(["Bee Cat Ant Dog", "Eel"]);
    expect(await drag("Dog", "Bee")).toEqual(["Dog Bee Cat Ant", "Eel"]);
    expect(await drag("Cat", "Eel")).toEqual(["Dog Bee Ant", expect.stringMatching(/^(Cat Eel|Eel Cat)$/)]);
  },
);

test("a drag is held until a list has mended its own wrong turn", async () => {
  await web.show(`<style>li { padding: 12px; user-select: none }</style><button id="save">Save</button>
    <ul id="list"><li id="ant">Ant<li>Bee<li id="cat">Cat</ul><script>
    let timers;
    onpointermove = ({ buttons, clientY }) => {
      const { top, height } = cat.getBoundingClientRect();
      if (buttons && Math.abs(clientY - top - height / 2) < 1)
        timers ??= [setTimeout(() => list.prepend(ant), 100), setTimeout(() => list.append(ant), 320)];
    };
    onpointerup = () => timers.forEach(clearTimeout);
    save.onclick = () => report(list.innerText.split("\\n"));</script>`);
  expect(await stateAfter([{ do: "drag", on: "Ant", to: "Cat" }], ["changed"])).toEqual(["Bee", "Cat", "Ant"]);
});

test("IMask formats what is typed, and a text that it will not take is no_match", async () => {
  const app = `
    import IMask from "imask";
    const masks = [IMask(phone, { mask: "+{1} (000) 000-0000", lazy: false }), IMask(price, { mask: Number, thousandsSeparator: ",", radix: "." })];
    save.onclick = () => report(masks.map((mask) => mask.unmaskedValue));`;
  await web.show(
    `<input id="phone" aria-label="Phone"><input id="price" aria-label="Price" value="7"><button id="save">Save</button>${await scriptTag(web.site, app)}`,
  );
  expect(await stateAfter([type("Phone", "5550100200"), type("Price", "12345.5")], ["changed", "changed"])).toEqual([
    "15550100200",
    "12345.5",
  ]);
  expect(verdicts(await web.act(type("Price", "twelve")))).toEqual(["no_match"]);
});
