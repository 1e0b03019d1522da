import { createUser } from "./handeye.ts";

/** The path of the browser that Handeye would launch. */
export async function findBrowser() {
  const user = createUser();
  const { channels } = JSON.parse((await user.cli(["list-targets", "--json"])).stdout);
  await user.dispose();
  return JSON.parse(/^".*"/.exec(channels[0].detail)[0]);
}
