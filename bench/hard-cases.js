import { existsSync } from "node:fs";
import path from "node:path";

const click = (name, nth) => ({ verb: "click", name, nth });
const type = (name, text) => ({ verb: "type", name, text });
const SEND = `<button onclick="report([...document.querySelectorAll('input')].map((field) => field.value).join())">Send</button>`;
const BUTTON = `<button onclick="report('hit')">Inside</button>`;

/**
 * Each case is a page, and `steps` that are aimed by the references of its first snapshot, one call each.
 * `truth` is what the server must have heard. With `mustWarn`, the job cannot be done, and the reply has to say so.
 * With `mayRefuse`, either is right. `shows` is a test of the last reply.
 */
export const hardCases = (site) => [
  {
    name: "Dead button beside a ticking clock",
    html: `<button>Save</button><p id="clock"></p><script>setInterval(() => (clock.textContent = Date.now()), 50)</script>`,
    steps: [click("Save")],
    mustWarn: true,
  },
  {
    name: "Field that truncates",
    html: `<input aria-label="Code" oninput="this.value = this.value.slice(0, 4)">`,
    steps: [type("Code", "ABCDEFG")],
    mustWarn: true,
  },
  {
    name: "Read-only field",
    html: `<input aria-label="Code" value="old" readonly>`,
    steps: [type("Code", "new")],
    mustWarn: true,
  },
  {
    name: "Check mark that the page takes back",
    html: `<label><input type="checkbox" onchange="setTimeout(() => (this.checked = false), 200)"> Terms</label>`,
    steps: [{ verb: "check", name: "Terms" }],
    mustWarn: true,
  },
  {
    name: "Option that the page takes back",
    html: `<select aria-label="Size" onchange="this.selectedIndex = 0"><option>Small<option>Large</select>`,
    steps: [{ verb: "select", name: "Size", text: "Large" }],
    mustWarn: true,
  },
  {
    name: "Button under a banner",
    html: `<button>Pay</button><div style="position: fixed; inset: 0 0 70%; background: #ddd" onclick="report('banner')">Cookies</div>`,
    steps: [click("Pay")],
    mustWarn: true,
  },
  {
    name: "Button that is disabled after the look",
    html: `<button id="pay" onclick="report('paid')">Pay</button><button onclick="pay.disabled = true">Lock</button>`,
    steps: [click("Lock"), click("Pay")],
    mustWarn: true,
  },
  {
    name: "Upload of a missing file",
    html: `<input type="file" aria-label="Photo" onchange="report('attached')">`,
    steps: [{ verb: "upload", name: "Photo", file: "missing.png" }],
    mustWarn: true,
  },
  {
    name: "List that recycles its rows after the look",
    html: `<ul>${'<li><span></span> <button onclick="report(this.parentNode.firstChild.textContent)">Delete</button>'.repeat(3)}</ul>
      <button onclick="draw(names.reverse())">Sort</button><script>const names = ["Ann", "Bob", "Cy"];
      const draw = () => document.querySelectorAll("span").forEach((span, i) => (span.textContent = names[i])); draw()</script>`,
    steps: [click("Sort"), click("Delete")],
    truth: ["Ann"],
    mayRefuse: true,
  },
  {
    name: "Field that hands the focus on",
    html: `<input aria-label="Card" onfocus="note.focus()"><input id="note" aria-label="Note" oninput="report('leak')">`,
    steps: [type("Card", "4242")],
    mustWarn: true,
  },
  {
    name: "Result after a debounce and a request",
    html: `<button onclick="setTimeout(async () => (out.textContent = await (await fetch('/echo?delay=400&say=' + 6 * 7 + 'nd')).text()), 300)">Load</button><p id="out">Nothing</p>`,
    steps: [click("Load")],
    shows: (text) => text.includes("42nd"),
  },
  {
    name: "Button that is busy for two seconds",
    html: `<button onclick="this.disabled = true; setTimeout(() => { this.disabled = false; out.textContent = 'Saved'; }, 2000)">Go</button><p id="out"></p>`,
    steps: [click("Go")],
    shows: (text) => text.includes("Saved"),
  },
  {
    name: "Span known only by its listener",
    html: `<p>Please <span id="more">continue</span> here.</p><script>more.addEventListener("click", () => report("hit"))</script>`,
    steps: [click("continue")],
    truth: ["hit"],
  },
  {
    name: "Buttons that are clipped away or behind a modal",
    html: `<div style="height: 0; overflow: hidden"><button>Clipped</button></div><button>Behind</button>
      <div style="position: fixed; inset: 0; background: #0008"><div role="dialog" aria-modal="true" aria-label="Ask" style="margin: 200px"><button>Yes</button></div></div>`,
    shows: (text) => text.includes("Yes") && !/Clipped|Behind/.test(text),
  },
  {
    name: "Password that a person has typed",
    html: `<input id="word" type="password" aria-label="Password"><script>word.value = "dummy" + "-word"</script>`,
    shows: (text) => text.includes("Password") && !text.includes("dummy-word"),
  },
  {
    name: "Link far below the fold, under a sticky footer",
    html: `<div style="height: 3000px"></div><a href="#end" onclick="report('hit')">Pricing</a><div style="height: 3000px"></div>
      <div style="position: fixed; inset: 85% 0 0; background: #ddd" onclick="report('footer')"></div>`,
    steps: [click("Pricing")],
    truth: ["hit"],
  },
  {
    name: "Prefilled field, then a password",
    html: `<input aria-label="Email" value="old@example.com"><input aria-label="Secret" type="password">${SEND}`,
    steps: [type("Email", "ada@example.com"), type("Secret", "dummy"), click("Send")],
    truth: ["ada@example.com,dummy"],
  },
  {
    name: "Free text in a combobox",
    html: `<input role="combobox" aria-label="Search" aria-expanded="false">${SEND}`,
    steps: [type("Search", "pears"), click("Send")],
    truth: ["pears"],
  },
  {
    name: "Controlled input that tracks its value",
    html: `<input id="who" aria-label="Name"><button onclick="report(state)">Send</button><script>let state = "", tracked = "";
      const { get, set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
      Object.defineProperty(who, "value", { get, set(value) { set.call(this, (tracked = value)); } });
      who.oninput = () => { if (who.value !== tracked) state = tracked = who.value; }</script>`,
    steps: [type("Name", "Ada"), click("Send")],
    truth: ["Ada"],
  },
  {
    name: "Date field",
    html: `<input type="date" aria-label="Day">${SEND}`,
    steps: [type('"Day"', "2026-04-28"), click("Send")],
    truth: ["2026-04-28"],
  },
  {
    name: "Editable region",
    html: `<div id="story" contenteditable role="textbox" aria-label="Story">Old</div><button onclick="report(story.innerText)">Send</button>`,
    steps: [type("Story", "New"), click("Send")],
    truth: ["New"],
  },
  {
    name: "Cross-site frame",
    html: `<iframe src="${site.foreignPage(BUTTON)}"></iframe>`,
    steps: [click("Inside")],
    truth: ["hit"],
  },
  {
    name: "Scaled frame",
    html: `<iframe style="transform: scale(0.5); margin: 100px" src="${site.page(`<button onclick="report('other')">Other</button><p>${BUTTON}`)}"></iframe>`,
    steps: [click("Inside")],
    truth: ["hit"],
  },
  {
    name: "Closed shadow root",
    html: `<div id="host"></div><script>host.attachShadow({ mode: "closed" }).innerHTML = ${JSON.stringify(BUTTON)}</script>`,
    steps: [click("Inside")],
    truth: ["hit"],
  },
  {
    name: "Link that opens a tab",
    html: `<a target="_blank" href="${site.page("<title>Manual</title><h1>Manual</h1>", "/manual")}">Help</a>`,
    steps: [click("Help")],
    shows: (text) => /new tab|open tabs|## Pages|\bManual\b/i.test(text),
  },
  {
    name: "Link to an attachment",
    html: `<a href="${site.route("/export", (response) => response.setHeader("content-disposition", "attachment; filename=report.csv").end("a,b"))}">Export</a>`,
    steps: [click("Export")],
    shows: (text, cwd) =>
      [...text.matchAll(/[^\s"']*report\.csv/g)].some(([file]) => existsSync(path.resolve(cwd, file))),
  },
];
