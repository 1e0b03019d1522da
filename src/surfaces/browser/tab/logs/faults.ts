/** Tells the errors and failed requests that a step caused from those that the page has by itself. */

import { STATUS_CODES } from "node:http";
import { quote, showUrl } from "../../../../core/text.ts";
import { requestName } from "../../../../page/request-name.ts";
import type { Activity, StepLog } from "../activity.ts";
import type { Masking } from "./masking.ts";
import type { LoggedRequest } from "./requests.ts";

const MOST_NOTES = 3;
const MOST_REMEMBERED = 1000;

/** What the documents themselves traced while a step ran: the names of requests, and the messages of errors. */
export interface Traced {
  own: string[];
  stray: string[];
}

interface Fault {
  /** The same each time that this fault happens. */
  signature: string;
  /** What a document calls it. */
  name: string;
  describe(): string;
}

/** A poll often counts up in its address. The line and column of an error are kept. */
const withoutNumbers = (signature: string): string => signature.replace(/(?<![:\d])\d+/g, "");

export class Faults {
  private readonly ofStep = new WeakMap<StepLog, Fault[]>();
  private readonly stepOfRequest = new WeakMap<LoggedRequest, StepLog>();
  /** Whether a step caused a fault, for a request that fails after it has ended. */
  private readonly tests = new WeakMap<StepLog, (fault: Fault) => boolean>();
  /** What the page has done while no step ran. */
  private readonly habits = new Set<string>();

  constructor(
    private readonly activity: Activity,
    private readonly masking: Masking,
  ) {}

  onUncaught(text: string, source: string | undefined): void {
    const [headline = ""] = text.split("\n");
    const describe = (): string =>
      `page error ${quote(this.masking.message(headline), 200)}${source ? ` at ${showUrl(this.masking.text(source))}` : ""}`;
    const signature = text.replace(headline, headline.replace(/\d+/g, "")) + source;
    if (this.activity.step) this.add(this.activity.step, { signature, name: headline, describe });
    else this.remember(signature);
  }

  onRequest(request: LoggedRequest): void {
    if (this.activity.step) this.stepOfRequest.set(request, this.activity.step);
    else this.remember(requestName(request.method, request.url));
  }

  onFailure(request: LoggedRequest): void {
    const step = this.stepOfRequest.get(request);
    // The browser asks for the icon by itself.
    if (!step || (request.type === "other" && /\/favicon\.\w+$/.test(request.url))) return;
    const { number, method, url, status, failure } = request;
    const outcome = failure
      ? `failed: ${failure}`
      : `answered HTTP ${status} ${STATUS_CODES[status ?? 0] ?? ""}`.trim();
    const name = requestName(method, url);
    const describe = (): string => `request #${number} ${method} ${showUrl(this.masking.text(url))} ${outcome}`;
    const fault = { signature: name, name, describe };
    if (step !== this.activity.step) {
      if (this.tests.get(step)?.(fault)) this.activity.note(describe());
    } else if (!(request.type === "document" && step.mishap)) {
      // The failure of the page that was asked for is the step's verdict.
      this.add(step, fault);
    }
  }

  /** Notes what `step` caused. */
  noteFor(step: StepLog, { own, stray }: Traced): void {
    const isCaused = ({ name, signature }: Fault): boolean =>
      own.includes(name) ||
      (!stray.some((other) => name.includes(other)) &&
        (step.hasNewDocument || !this.habits.has(withoutNumbers(signature))));
    this.tests.set(step, isCaused);
    const faults = this.ofStep.get(step)?.filter(isCaused) ?? [];
    for (const fault of faults.slice(0, MOST_NOTES)) this.activity.note(fault.describe());
    if (faults.length > MOST_NOTES)
      this.activity.note(`${faults.length - MOST_NOTES} more errors followed; inspect lists them`);
  }

  private add(step: StepLog, fault: Fault): void {
    const faults = this.ofStep.get(step) ?? [];
    if (faults.length < MOST_REMEMBERED && !faults.some(({ signature }) => signature === fault.signature))
      faults.push(fault);
    this.ofStep.set(step, faults);
  }

  private remember(signature: string): void {
    if (this.habits.size >= MOST_REMEMBERED) this.habits.clear();
    this.habits.add(withoutNumbers(signature));
  }
}
