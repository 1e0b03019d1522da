import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { verdicts } from "../support/handeye.ts";
import { useWeb } from "../support/web.ts";

const web = useWeb();

const dot = (left, top, size = 6) =>
  `<div title="Dot" onclick="report('dot')" style="position: absolute; left: ${left}px; top: ${top}px; width: ${size}px; height: ${size}px; background: #f00"></div>`;

const decode = ({ images }) => PNG.sync.read(Buffer.from(images[0].data, "base64"));

/** The middle of the red part, as a model would read it off the picture. */
function redSpot({ width, data }) {
  const red = [];
  for (let i = 0; i < data.length; i += 4) if (data[i] > 200 && data[i + 1] < 90) red.push(i / 4);
  expect(red.length).toBeGreaterThan(0);
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length + 0.5;
  return { x: mean(red.map((pixel) => pixel % width)), y: mean(red.map((pixel) => Math.floor(pixel / width))) };
}

test("a pixel of the picture is where the click lands, also after zooming twice", async () => {
  await web.show(`<div style="height: 3000px"></div>${dot(903, 1411)}`);
  await web.act({ do: "scroll", on: "Dot" });
  const screen = await web.call("screenshot");
  expect(screen.text).toMatch(web.isOwn ? "screenshot 1280x720, scale 1" : /screenshot \d+x\d+, scale 1$/);
  let spot = redSpot(decode(screen));
  for (let zoom = 0; zoom < 3; zoom++) {
    expect(verdicts(await web.act({ do: "click", ...spot }))).toEqual(["changed"]);
    spot = redSpot(decode(await web.call("screenshot", { region: [spot.x - 50, spot.y - 20, 150, 90] })));
  }
  expect(web.reports).toEqual(["dot", "dot", "dot"]);
});

test("a tall page is scaled to fit, saved at full size, and can still be clicked", async () => {
  await web.show(`<body style="margin: 0"><div style="height: 9000px"></div>${dot(600, 8000, 40)}`);
  const full = await web.call("screenshot", { full: true });
  const picture = decode(full);
  expect(picture.height).toBeLessThanOrEqual(1568);
  expect(PNG.sync.read(readFileSync(JSON.parse(/saved at full size to (".*")/.exec(full.text)[1]))).height).toBe(9000);
  await web.act({ do: "click", ...redSpot(picture) });
  expect(web.reports).toEqual(["dot"]);
});

test("an element is cut out, from a cross-origin frame too", async () => {
  await web.show(`<div style="height: 1000px"></div><iframe src="${web.site.foreignPage(dot(30, 20, 50))}"></iframe>`);
  const picture = decode(await web.call("screenshot", { on: "Dot" }));
  expect([picture.width, picture.height, redSpot(picture)]).toEqual([50, 50, { x: 25, y: 25 }]);
});

test("pixels are refused when there is no picture that they could belong to", async () => {
  await web.call("open", { url: web.site.page(`<div style="height: 3000px"></div>${dot(10, 10)}`), new_tab: true });
  const clickAt = async (x, y) => (await web.act({ do: "click", x, y })).text;
  expect(await clickAt(12, 12)).toContain("there is none yet");
  await web.call("screenshot");
  expect(await clickAt(5000, 12)).toContain("outside the last screenshot");
  await web.act({ do: "scroll", text: "down" });
  expect(await clickAt(12, 12)).toContain("has scrolled or been replaced");
  expect(web.reports).toEqual([]);
});

test("a noisy picture stays within the clients' size limit", async () => {
  await web.show(`<canvas id="c" width="1260" height="700"></canvas><script>const image = new ImageData(1260, 700);
    image.data.forEach((_, i) => (image.data[i] = i % 4 === 3 ? 255 : Math.random() * 256)); c.getContext("2d").putImageData(image, 0, 0)</script>`);
  const [image] = (await web.call("screenshot")).images;
  expect(image.mimeType).toBe("image/jpeg");
  expect(Buffer.from(image.data, "base64").length).toBeLessThanOrEqual(700_000);
});

test("save stays inside the roots, links resolved", async () => {
  const { root, cwd } = web.user;
  await web.show("<p>Hello</p>");
  expect((await web.call("screenshot", { save: "shots/one.png" })).isError).toBe(false);
  expect(PNG.sync.read(readFileSync(path.join(cwd, "shots/one.png"))).width).toBe(1280);
  symlinkSync(root, path.join(cwd, "up"));
  symlinkSync(path.join(root, "out.png"), path.join(cwd, "dangling.png"));
  for (const save of ["../out.png", "up/out.png", "dangling.png", "notes.txt"])
    expect((await web.call("screenshot", { save })).isError).toBe(true);
  expect(existsSync(path.join(root, "out.png"))).toBe(false);
});

test("an agent's picture replaces its own, and no other file", async () => {
  const logo = `${web.user.cwd}/logo.png`;
  writeFileSync(logo, "the user's");
  await web.show("<h1>Hello</h1>");
  expect((await web.call("screenshot", { save: "logo.png" })).text).toContain("Choose another name");
  expect(readFileSync(logo, "utf8")).toBe("the user's");
  for (const _time of [1, 2]) expect((await web.call("screenshot", { save: "own.png" })).isError).toBe(false);
});
