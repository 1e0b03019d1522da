import type { Body, ConsoleEntry, DownloadEntry, Exchange, Log, Logs, RequestEntry } from "../../../../core/logs.ts";
import { BoundedLog } from "../../../../core/logs.ts";
import type { Owner } from "../../../../core/surface.ts";
import { quote } from "../../../../core/text.ts";
import type { Session } from "../../cdp/connection.ts";
import type { StartedDownload } from "../../downloads.ts";
import type { Activity } from "../activity.ts";
import { refusalOf } from "../gate.ts";
import { ConsoleLog } from "./console.ts";
import { Faults } from "./faults.ts";
import { Masking } from "./masking.ts";
import { RequestLog, summaryOf } from "./requests.ts";

/** A tab's logs. They are masked when they are read, since a password may be logged before we know it as one. */
export class Journal implements Logs {
  readonly masking = new Masking();
  readonly faults: Faults;
  readonly requestLog: RequestLog;
  private readonly consoleLog: ConsoleLog;
  private readonly downloadLog = new BoundedLog<DownloadEntry>();

  constructor(activity: Activity, owner: Owner) {
    const faults = new Faults(activity, this.masking);
    this.faults = faults;
    this.consoleLog = new ConsoleLog(
      () => activity.url,
      (text, source) => faults.onUncaught(text, source),
    );
    this.requestLog = new RequestLog({
      onStart: (request) => faults.onRequest(request),
      onFailure(request) {
        const url = request.url.replace(/^ws/, "http");
        if (request.failure && refusalOf(owner, url))
          request.failure = `blocked by ${url.startsWith("file:") ? "HANDEYE_ROOTS" : "HANDEYE_ALLOW_HOSTS"}`;
        faults.onFailure(request);
      },
    });
  }

  /** Gives the commands that switch the events on. */
  follow(session: Session): Promise<unknown>[] {
    return [this.consoleLog.follow(session), this.requestLog.follow(session)];
  }

  onDownload({ url, name, ended }: StartedDownload): void {
    const entry = { url, outcome: `download of ${quote(name, 100)} is under way` };
    this.downloadLog.add(entry);
    void ended.then(({ outcome }) => Object.assign(entry, { outcome }));
  }

  console(): Log<ConsoleEntry> {
    const { masking } = this;
    return this.consoleLog.map((entry) => ({
      ...entry,
      text: masking.message(entry.text),
      source: entry.source && masking.text(entry.source),
      page: masking.text(entry.page),
    }));
  }

  requests(): Log<RequestEntry> {
    return this.requestLog.map((entry) => ({ ...summaryOf(entry), url: this.masking.text(entry.url) }));
  }

  downloads(): Log<DownloadEntry> {
    return this.downloadLog.map((entry) => ({ ...entry, url: this.masking.text(entry.url) }));
  }

  async exchange(number: number): Promise<Exchange | undefined> {
    const { masking } = this;
    const exchange = await this.requestLog.exchange(number);
    const mask = (body: Body | undefined): Body | undefined =>
      body && "text" in body ? { text: masking.text(body.text) } : body;
    return (
      exchange && {
        ...exchange,
        url: masking.text(exchange.url),
        requestHeaders: masking.headers(exchange.requestHeaders),
        requestBody: mask(exchange.requestBody),
        responseHeaders: masking.headers(exchange.responseHeaders),
        responseBody: mask(exchange.responseBody),
      }
    );
  }
}
