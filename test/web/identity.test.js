import { expect, test } from "vitest";
import { idOf, verdicts } from "../support/handeye.ts";
import { click, type, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "2500" });

const DELETE = `<button onclick="report('deleted')">Delete</button>`;
const SWAP = `<button onclick="const [a, b] = document.querySelectorAll('.name'); const key = 'value' in a ? 'value' : 'textContent';
  [a[key], b[key]] = [b[key], a[key]]">Swap</button>`;
const each = (row) => ["Alice", "Bob"].map(row).join("");
const GRID = `<table>${each((name) => `<tr><td><input class="name" aria-label="Name" value="${name}"><td>${DELETE}`)}</table>`;

test.each([
  ["a row that is named by a field", GRID],
  [
    "an item that is named by a labelled field",
    `<ul>${each((name) => `<li><label>Name <input class="name" value="${name}"></label>${DELETE}`)}</ul>`,
  ],
  [
    "an entry with no element around it",
    `<div>${each((name) => `<span class="name">${name}</span> ${DELETE}<br>`)}</div>`,
  ],
  [
    "a dialog that is used again",
    `<div role="dialog"><h2 class="name">Delete order 17?</h2>${DELETE}</div><i class="name" hidden>Delete order 18?</i>`,
  ],
  [
    "a pane that shows another record",
    `<section><h2 class="name">Alice</h2>${DELETE}</section><i class="name" hidden>Bob</i>`,
  ],
])("a number is refused once %s", async (_layout, html) => {
  const page = await web.show(SWAP + html);
  const reply = await web.act(click("Swap"), click(idOf(page, '"Delete"')));
  expect(reply.text).toMatch(
    /failed \(not delivered: it was button "Delete" in ".*(Alice|17).*" and is now \[\d+\] button "Delete" in ".*(Bob|18)/,
  );
  expect(web.reports).toEqual([]);
});

test("a row keeps its numbers when it is the agent that edits its field, and loses them in the next sort", async () => {
  const page = await web.show(SWAP + GRID);
  const [field, button] = [idOf(page, '"Alice"'), idOf(page, '"Delete"')];
  const reply = await web.act(type(field, "Alicia"), type(field, "Carol"), click(button), click("Swap"), click(button));
  expect(verdicts(reply)).toEqual(["matched", "matched", "changed", "changed", "failed"]);
  expect(web.reports).toEqual(["deleted"]);
});

test("a title that mirrors a field, or counts, does not take the numbers away", async () => {
  const page =
    await web.show(`<section><h2 id="title">Untitled</h2><input aria-label="Title" oninput="title.textContent = this.value; document.getElementById('title').textContent = this.value">${DELETE}</section>
    <section><h2 id="cart">Cart (0)</h2><button onclick="cart.textContent = 'Cart (' + ++count + ')'">Add</button></section><script>let count = 0</script>`);
  const add = click(idOf(page, '"Add"'));
  const reply = await web.act(type(idOf(page, '"Title"'), "Plans"), click(idOf(page, '"Delete"')), add, add);
  expect(verdicts(reply)).toEqual(["matched", "changed", "changed", "changed"]);
});
