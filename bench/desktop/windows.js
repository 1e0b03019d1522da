import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { median, table } from "../report.js";
import { boxesIn, onDesktop, timed } from "./shared.js";

const APPLICATIONS = { mousepad: ["--disable-server"], "gtk3-widget-factory": [] };
const TIMES_FASTER = 3;
const START_UP_MS = 3000;

/** The controls that lie in the window, and whose middle none of our lines of about their size holds. */
function missedControls(controls, boxes, window) {
  const inView = controls
    .map(({ box: [x, y, width, height], ...control }) => ({
      ...control,
      x: x - window.x + width / 2,
      y: y - window.y + height / 2,
      area: width * height,
    }))
    .filter(({ x, y, area }) => area > 1 && x >= 0 && y >= 0 && x < window.width && y < window.height);
  const isFound = ({ x, y, area }) =>
    boxes.some(
      ([left, top, width, height]) =>
        x >= left && x <= left + width && y >= top && y <= top + height && width * height <= area * 2,
    );
  return { count: inView.length, missed: inView.filter((control) => !isFound(control)) };
}

function placeOfActiveWindow(desk) {
  const id = /0x\w+/.exec(desk.run("xprop", "-root", "_NET_ACTIVE_WINDOW"))[0];
  const info = desk.run("xwininfo", "-id", id);
  const [x, y, width, height] = [/Absolute.*X: +(\S+)/, /Absolute.*Y: +(\S+)/, /Width: (\d+)/, /Height: (\d+)/].map(
    (pattern) => Number(pattern.exec(info)[1]),
  );
  return { x, y, width, height };
}

export function windowTable(rounds) {
  return onDesktop("1920x1080", async (desk) => {
    const peers = {
      pyatspi: desk.converse("/usr/bin/python3", "walk.py"),
      cua: desk.converse(process.execPath, "cua.js", { DO_NOT_TRACK: "1" }),
    };
    const rows = [];
    for (const [name, args] of Object.entries(APPLICATIONS)) {
      const child = desk.start(name, args);
      await sleep(START_UP_MS);
      await desk.take(name);
      const readers = [
        () => timed(() => desk.call("snapshot")),
        () => peers.pyatspi(child.pid),
        () => peers.cua(child.pid),
      ];
      const times = readers.map(() => []);
      // The first round warms up.
      for (let round = 0; round <= rounds; round++)
        for (const [i, read] of readers.entries()) times[i].push((await read()).ms);
      const [ours, ...theirs] = times.map((each) => median(each.slice(1)));
      const { count, missed } = missedControls(
        (await peers.pyatspi(child.pid)).controls,
        boxesIn(await desk.call("snapshot", { boxes: true })),
        placeOfActiveWindow(desk),
      );
      const ratio = Math.min(...theirs) / ours;
      const lacking = missed.map(({ role, name }) => `; lacks ${role} "${name}"`).join("");
      rows.push([
        name,
        ...[ours, ...theirs].map(Math.round),
        `${ratio.toFixed(1)}x`,
        `${count - missed.length} of ${count}${lacking}`,
        ratio >= TIMES_FASTER && missed.length === 0 ? "met" : "MISSED",
      ]);
      if (child.kill()) await once(child, "exit");
    }
    const goal = `Faster peer's time over ours (goal: ${TIMES_FASTER}x)`;
    return table(["Snapshot, ms", "Handeye", "pyatspi", "cua-driver", goal, "Visible controls found", ""], rows);
  });
}
