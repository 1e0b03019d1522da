import { EventEmitter } from "node:events";
import { expect, test } from "vitest";
import type { Session } from "../../src/surfaces/browser/cdp/connection.ts";
import { RequestLog } from "../../src/surfaces/browser/tab/logs/requests.ts";

// A real browser sends them in this order only now and then, under load.
test("headers from the wire are kept when they arrive before their request", async () => {
  const events = new EventEmitter();
  const session: Session = {
    send: async () => undefined,
    on: (name, listener) => events.on(name, listener),
    child: () => session,
  };
  const log = new RequestLog({ onStart() {}, onFailure() {} });
  await log.follow(session);
  const emit = (event: string, fields: object) => events.emit(`Network.${event}`, { requestId: "1", ...fields });
  emit("requestWillBeSentExtraInfo", { headers: { Cookie: "a=1" } });
  emit("responseReceivedExtraInfo", { headers: { "Set-Cookie": "a=2" }, statusCode: 200 });
  emit("requestWillBeSent", { request: { method: "GET", url: "http://localhost/", headers: {} }, timestamp: 0 });
  emit("responseReceived", { response: { status: 200, headers: { Date: "today" } } });
  expect(await log.exchange(1)).toMatchObject({
    requestHeaders: { cookie: "a=1" },
    responseHeaders: { "set-cookie": "a=2", date: "today" },
  });
});
