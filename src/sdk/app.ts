/** `handeye/app`: lets a Node or Electron app declare its state and its actions to agents. */

import { randomBytes } from "node:crypto";
import type { AddressInfo } from "node:net";
import { onExit } from "signal-exit";
import { announce, identifierOf } from "./announce.ts";
import { BRIDGE_VERSION, Control } from "./control.ts";
import type { AppDeclaration, ServedApp } from "./declaration.ts";
import { startBridge } from "./server.ts";

export type { ActionDeclaration, AppDeclaration, ConfirmationRequest, ServedApp } from "./declaration.ts";

/** Starts the app's bridge, and announces it to this user's agents. Throws for a faulty declaration. */
export async function serveApp(app: AppDeclaration): Promise<ServedApp> {
  const token = randomBytes(32).toString("hex");
  const server = await startBridge(app, new Control(app), token);
  const stopServing = (): Promise<void> =>
    new Promise((resolve) => server.close(() => resolve()).closeAllConnections());
  const { file, withdraw } = await announce({
    version: BRIDGE_VERSION,
    app: app.name,
    identifier: identifierOf(app.name),
    platform: process.platform,
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    token,
    pid: process.pid,
  }).catch(async (error) => {
    await stopServing();
    throw error;
  });
  const forgetExit = onExit(withdraw);
  return {
    discoveryFile: file,
    close() {
      forgetExit();
      withdraw();
      return stopServing();
    },
  };
}
