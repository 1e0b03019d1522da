import type { Duplex } from "node:stream";
import type { Message, MessageBus } from "dbus-native";
import { HandeyeError } from "../../../../core/errors.ts";
import type { Progress } from "../../../../core/progress.ts";
import { ANSWER_MS, NOT_ANSWERING } from "../platform.ts";

/** An accessible object: its application's name on the bus, and its path. */
export type Ref = [string, string];

export const REGISTRY: Ref = ["org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"];
export const rootOf = (app: string): Ref => [app, REGISTRY[1]];

const CONNECT_MS = 2000;

/** The object or its application is gone, or it does not have that method. */
export class Refused extends Error {}

/** One D-Bus connection. */
export class Bus {
  isOpen = true;

  private constructor(private readonly bus: MessageBus) {
    for (const event of ["error", "end"]) bus.connection.on(event, () => Object.assign(this, { isOpen: false }));
  }

  /** With `direct`, the other end is an application and not a bus. */
  static async open(busAddress: string, direct = false): Promise<Bus> {
    const { createClient } = (await import("dbus-native")).default;
    const bus = createClient({ busAddress, direct, plainValues: true, authMethods: ["EXTERNAL"] });
    await new Promise<void>((resolve, reject) => {
      setTimeout(() => reject(new HandeyeError(NOT_ANSWERING)), CONNECT_MS).unref();
      bus.connection.on("connect", resolve).on("error", reject);
    });
    return new Bus(bus);
  }

  /** `method` is `Interface.Member`, of AT-SPI unless the interface's name has dots of its own. */
  call<Reply>([destination, path]: Ref, method: string, signature?: string, ...body: unknown[]): Promise<Reply> {
    const dot = method.lastIndexOf(".");
    const name = method.slice(0, dot);
    const message = {
      destination,
      path,
      interface: name.includes(".") ? name : `org.a11y.atspi.${name}`,
      member: method.slice(dot + 1),
      signature,
      body,
    };
    return new Promise((resolve, reject) => {
      if (!this.isOpen) return reject(new Refused("the connection has ended"));
      this.bus.invoke(message, { timeout: 0 }, (error: Error | null, ...values: unknown[]) =>
        error
          ? reject(Object.assign(new Refused(error.message), { name: (error as { dbusName?: string }).dbusName }))
          : resolve((values.length > 1 ? values : values[0]) as Reply),
      );
    });
  }

  get<Value>(ref: Ref, property: string): Promise<Value> {
    const [name, member] = property.split(".");
    return this.call(ref, "org.freedesktop.DBus.Properties.Get", "ss", `org.a11y.atspi.${name}`, member);
  }

  askDaemon<Reply>(method: string, argument: string): Promise<Reply> {
    return this.call(
      ["org.freedesktop.DBus", "/org/freedesktop/DBus"],
      `org.freedesktop.DBus.${method}`,
      "s",
      argument,
    );
  }

  onSignal(listener: (message: Message) => void): void {
    this.bus.connection.on("message", (message) => message.type === 4 && listener(message));
  }

  get socket(): Duplex {
    return this.bus.connection.stream;
  }

  close(): void {
    this.bus.connection.end();
  }
}

/** Gives up on an application that hangs. `askingMs` is how long `work` may go on putting questions. */
export function answered<T>(work: Promise<T>, progress: Progress, askingMs = 0): Promise<T> {
  return progress.atMost(askingMs + ANSWER_MS).race(work, NOT_ANSWERING);
}

/** For a question that an object need not be able to answer. */
export function orElse<T, Fallback>(question: Promise<T>, fallback: Fallback): Promise<T | Fallback> {
  return question.catch(() => fallback);
}
