import type { Command } from "commander";
import { plural } from "../core/text.ts";
import { clearRuns, listRuns } from "../pilot/memory/store.ts";
import { home } from "./home.ts";
import { print } from "./output.ts";

async function list(_options: object, command: Command): Promise<void> {
  const runs = await listRuns(home());
  const lines = runs.map(
    ({ start, saved, steps }) => `${saved.slice(0, 10)} ${plural(steps.length, "step")} from ${start}`,
  );
  print(command, lines.join("\n") || "(no remembered runs)", { runs });
}

async function clear(_options: object, command: Command): Promise<void> {
  const count = await clearRuns(home());
  print(command, `forgot ${plural(count, "run")}`, { count });
}

export function addMemoryCommands(program: Command): void {
  const memory = program.command("memory").description("List or clear the runs that browse remembers");
  memory.command("list").description("List where each starts, the latest first").action(list);
  memory.command("clear").description("Forget them all").action(clear);
}
