import { type ConnectOptions, HubConnection } from "./hub/connection.ts";

export type { Step, StepResult, Verdict } from "./core/step.ts";
export type { CallOptions, ConnectOptions, HubConnection } from "./hub/connection.ts";
export type { Reply } from "./tools/tool.ts";

/** Gives a program the same tools that MCP and the command line have. Close it when you are done. */
export function connect(options?: ConnectOptions): HubConnection {
  return new HubConnection(options);
}
