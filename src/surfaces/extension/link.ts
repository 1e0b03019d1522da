import { EventEmitter } from "node:events";
import type { WebSocket } from "ws";
import { HandeyeError } from "../../core/errors.ts";
import {
  CDP_MARK,
  type ExtensionCommands,
  type Family,
  type PanelCall,
  stoppedIn,
  type ToExtension,
  type ToHub,
} from "../../core/extension.ts";
import { parseJson } from "../../core/json.ts";
import { Browser } from "../browser/browser.ts";
import { Connection, type Transport } from "../browser/cdp/connection.ts";
import type { Introduction } from "./port.ts";

/** The extension speaks at least every 20 s. */
const SILENCE_MS = 65_000;

interface LinkEvents {
  /** The user has pressed STOP, or switched agents off. */
  stop: [];
  panel: [PanelCall];
  close: [];
}

/** The line to one browser's extension, which stands in for that browser's end of CDP. */
export class Link extends EventEmitter<LinkEvents> {
  readonly family: Family;
  readonly instance: string;
  readonly browser: Promise<Browser>;
  isOn: boolean;
  private readonly connection: Connection;

  constructor(
    private readonly socket: WebSocket,
    readonly label: string,
    { family, instance, isOn }: Introduction,
  ) {
    super();
    this.family = family;
    this.instance = instance;
    this.isOn = isOn === true;
    const transport: Transport = {
      send: (message) => socket.send(CDP_MARK + message),
      close: () => socket.terminate(),
    };
    this.connection = new Connection(transport);
    const silence = setTimeout(transport.close, SILENCE_MS).unref();
    socket.on("message", (frame) => {
      silence.refresh();
      const text = String(frame);
      if (text.startsWith(CDP_MARK)) transport.onMessage?.(text.slice(1));
      else this.receive(parseJson(text) as ToHub | undefined);
    });
    socket.on("close", () => {
      clearTimeout(silence);
      transport.onClose?.();
      this.emit("close");
    });
    this.send({ type: "welcome", label });
    this.browser = Browser.over(this.connection, { relayed: { label, isSynthetic: family === "firefox" } });
    this.browser.catch(transport.close);
  }

  send(message: ToExtension): void {
    this.socket.send(JSON.stringify(message));
  }

  requireOn(): void {
    if (!this.isOn) throw new HandeyeError(stoppedIn(this.label));
  }

  command<Name extends keyof ExtensionCommands>(name: Name): Promise<ExtensionCommands[Name]> {
    return this.connection.root.send(name as never, ...([] as never)) as never;
  }

  close(code?: number): void {
    this.socket.close(code);
  }

  private receive(message: ToHub | undefined): void {
    if (message?.type === "ping") this.send({ type: "pong" });
    else if (message?.type === "panel") this.emit("panel", message);
    else if (message?.type === "switch") {
      this.isOn = message.isOn === true;
      if (!this.isOn) this.emit("stop");
    }
  }
}
