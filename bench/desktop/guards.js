/** What the safe defaults cost, each beside the same work without them. */

import { writeFileSync } from "node:fs";
import path from "node:path";
import { median, table } from "../report.js";
import { onDesktop, timed } from "./shared.js";

const CSV_ROWS = 50_000;

export function guardTable(site, rounds) {
  return onDesktop("1280x800", async ({ user, start, take }) => {
    const [guarded, trusted] = [await user.mcp(), await user.mcp({ env: { HANDEYE_DESKTOP: "full" } })];
    const must = async (agent, tool, args) => {
      const { text, isError } = await agent.call(tool, args);
      if (isError) throw new Error(text);
    };
    const compare = async (work, one, other) => {
      const times = [];
      // The first round warms up.
      for (let round = 0; round <= rounds; round++) times.push([(await timed(one)).ms, (await timed(other)).ms]);
      const [a, b] = [0, 1].map((side) => median(times.slice(1).map((pair) => pair[side])));
      return [work, `${(a / b).toFixed(2)}x (${Math.round(a)} ms against ${Math.round(b)})`];
    };
    const inBoth = (work, tool, args) =>
      compare(
        work,
        () => must(guarded, tool, args),
        () => must(trusted, tool, args),
      );

    start("mousepad", ["--disable-server"]);
    await take("Mousepad");
    const rows = [await inBoth("A window's snapshot under `ask`, against `full`", "snapshot", { target: "Mousepad" })];

    const url = site.page("<textarea aria-label=Note></textarea>");
    for (const agent of [guarded, trusted]) await must(agent, "open", { url });
    const keys = ["Control+A", "Control+X", "Control+V"].map((text) => ({ do: "press", text }));
    const steps = [{ do: "type", on: "Note", text: "Some words" }, ...keys];
    rows.push(await inBoth("Type, cut and paste in a visible tab, against `full`", "act", { steps }));

    const csv = Array.from({ length: CSV_ROWS }, (_, at) => `${at},Customer ${at % 977}, +49 30 ${at}\n`).join("");
    const writeTo = (name) => {
      writeFileSync(path.join(user.cwd, "in.csv"), csv);
      const script = `uiv.csv.write("./${name}", uiv.csv.read("./in.csv").map((row) => [...row, "done"]), { replace: true })`;
      return must(guarded, "run_macro", { script });
    };
    const work = `Add a column to ${CSV_ROWS.toLocaleString("en")} rows of CSV in place, against in a new file`;
    rows.push(
      await compare(
        work,
        () => writeTo("in.csv"),
        () => writeTo("out.csv"),
      ),
    );
    return table(["Work", "Measured"], rows);
  });
}
