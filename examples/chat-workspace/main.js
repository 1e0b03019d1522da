// A small chat workspace that people use in a browser, and agents through its declared actions.
// Usage: node examples/chat-workspace/main.js [folder for the sessions]

import { homedir } from "node:os";
import path from "node:path";
import { serveApp } from "handeye/app";
import { actionsOf } from "./actions.js";
import { serveWebUi } from "./web.js";
import { Workspace } from "./workspace.js";

const workspace = new Workspace(process.argv[2] ?? path.join(homedir(), ".handeye-chat-workspace"));
const actions = actionsOf(workspace);

await serveApp({
  name: "Chat Workspace",
  version: "1.0.0",
  state: () => workspace.state,
  actions,
  confirm: ({ args }) => workspace.ask(`An agent wants to delete "${workspace.session(args.id).title}".`),
});
console.log(`Chat Workspace is at ${await serveWebUi(workspace, actions)}`);
