const number = (value) =>
  value < 20 && !Number.isInteger(value) ? value.toFixed(1) : Math.round(value).toLocaleString("en-US");
const tokens = (count) => (count >= 10_000 ? `${Math.round(count / 1000)}k` : number(count));

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function table(header, rows) {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** The best figure that any peer reached in any mode. A mode that ever got the job wrong still counts where it was right. */
function bestPeer(cells, us, key) {
  return Math.min(
    ...Object.entries(cells).flatMap(([name, cell]) => (name !== us && cell[key] !== undefined ? cell[key] : [])),
  );
}

export function speedTable({ memory, ...jobs }, names) {
  const [us] = names;
  const show = (cell) => {
    if (!cell) return "";
    const wrong = cell.wrong > 0 ? ` (${cell.wrong} wrong)` : "";
    return cell.ms === undefined ? wrong.trim() : `${number(cell.ms)} / ${tokens(cell.tokens)}${wrong}`;
  };
  const rows = Object.entries(jobs).map(([job, cells]) => {
    const ratio = bestPeer(cells, us, "ms") / cells[us].ms;
    return [
      job,
      ...names.map((name) => show(cells[name])),
      Number.isFinite(ratio) ? `${ratio < 1 ? ratio.toFixed(2) : number(ratio)}x` : "",
    ];
  });
  const memoryRow = [
    "Server memory after all pages, MB",
    ...names.map((name) => (memory[name] ? number(memory[name]) : "")),
    "",
  ];
  return table(["ms / tokens", ...names, "Fastest peer's time over ours"], [...rows, memoryRow]);
}

/** Each goal: its name, the job, how to read the figure, and the bound. */
function goals(results, us) {
  const faster = (cells) => bestPeer(cells, us, "ms") / cells[us].ms;
  const share = (cells) => 1 / faster(cells);
  const ours = (key) => (cells) => cells[us][key];
  const form = "Look, fill ten fields, submit, see the result";
  return [
    ["Snapshot, stdtypes.html", "times faster", faster, ">=", 50],
    ["Snapshot, stdtypes.html", "tokens, at the worst place", ours("mostTokens"), "<=", 1500],
    ["Snapshot, 5,000 rows", "times faster", faster, ">=", 30],
    [
      "Snapshot, 50,000 rows",
      "time over that of 5,000 rows",
      (cells) => cells[us].ms / results["Snapshot, 5,000 rows"][us].ms,
      "<=",
      3,
    ],
    ["Find a word in stdtypes.html", "times faster", faster, ">=", 10],
    ["Read all of stdtypes.html", "times faster", faster, ">=", 3],
    [
      "Read all of stdtypes.html",
      "share of the fewest tokens",
      (cells) => cells[us].tokens / bestPeer(cells, us, "tokens"),
      "<=",
      0.5,
    ],
    ["Click and new state", "share of the time", share, "<=", 1],
    ["Click and new state", "tokens", ours("tokens"), "<=", 60],
    [form, "share of the time", share, "<=", 0.75],
    [form, "tokens", ours("tokens"), "<=", 400],
    [form, "calls", ours("calls"), "<=", 2],
    ["Start to first snapshot", "share of the time", share, "<=", 0.85],
    [
      "Start to tool list",
      "share of Playwright MCP's time",
      (cells) =>
        cells[us].ms /
        Math.min(
          ...Object.keys(cells)
            .filter((name) => name.startsWith("Playwright"))
            .map((name) => cells[name].ms),
        ),
      "<=",
      0.4,
    ],
    ["Start to tool list", "tokens", ours("tokens"), "<=", 3000],
    ["memory", "MB, hub and MCP process", (cells) => cells[us], "<=", 170],
  ];
}

export function goalTable(results, us) {
  const rows = goals(results, us)
    .filter(([job]) => results[job])
    .map(([job, what, read, sign, bound]) => {
      const value = read(results[job]);
      const isMet = sign === ">=" ? value >= bound : value <= bound;
      const shown = value < 3 && !Number.isInteger(value) ? value.toFixed(2) : number(value);
      return [
        `${job === "memory" ? "Memory" : job}: ${what}`,
        shown,
        `${sign === ">=" ? "at least" : "at most"} ${bound.toLocaleString("en-US")}`,
        isMet ? "met" : "MISSED",
      ];
    });
  return table(["Goal", "Measured", "Bound", ""], rows);
}
