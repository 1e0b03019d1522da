import { Cancelled } from "../../core/errors.ts";

/** Aborts when the command is told to end, which then has the time to end the server that it has started. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.once(signal, () => controller.abort(new Cancelled("The command was interrupted.")));
  return controller.signal;
}
