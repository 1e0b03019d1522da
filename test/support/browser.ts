import { createUser } from "./handeye.ts";
import { present } from "./present.ts";

/** The path of the browser that Handeye would launch. */
export async function findBrowser(): Promise<string> {
  const user = createUser();
  const { channels } = JSON.parse((await user.cli(["list-targets", "--json"])).stdout);
  await user.dispose();
  return JSON.parse(present(/^".*"/.exec(channels[0].detail), `a browser (${channels[0].detail})`)[0]);
}
