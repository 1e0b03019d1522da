/** What Firefox has beyond Chromium's extension interfaces, as far as we use it. */

interface StreamFilter {
  ondata: (event: { data: ArrayBuffer }) => void;
  onstop: () => void;
  write(data: ArrayBuffer): void;
  disconnect(): void;
}

interface RequestDetails {
  requestId: string;
  tabId: number;
  frameId: number;
  url: string;
  method: string;
  type: string;
  timeStamp: number;
  statusCode: number;
  error: string;
  redirectUrl: string;
  realm?: string;
  isProxy: boolean;
  requestHeaders?: { name: string; value?: string }[];
  responseHeaders?: { name: string; value?: string }[];
  requestBody?: { formData?: Record<string, string[]>; raw?: { bytes?: ArrayBuffer }[] };
}

interface RequestAnswer {
  cancel?: boolean;
  redirectUrl?: string;
  authCredentials?: { username: string; password: string };
}

type RequestListener = (details: RequestDetails) => RequestAnswer | undefined | Promise<RequestAnswer | undefined>;

type RequestEventName =
  | "onBeforeRequest"
  | "onSendHeaders"
  | "onHeadersReceived"
  | "onAuthRequired"
  | "onBeforeRedirect"
  | "onResponseStarted"
  | "onCompleted"
  | "onErrorOccurred";

declare const browser: {
  runtime: { getFrameId(frame: Element): number };
  sidebarAction: { toggle(): Promise<void> };
  tabs: {
    captureTab(tabId: number, options: object): Promise<string>;
    warmup(tabId: number): Promise<void>;
  };
  webRequest: { filterResponseData(requestId: string): StreamFilter } & Record<
    RequestEventName,
    {
      addListener(listener: RequestListener, filter: { urls: string[]; tabId: number }, extra?: string[]): void;
      removeListener(listener: RequestListener): void;
    }
  >;
};

interface NavigateEvent extends Event {
  destination: { url: string; sameDocument: boolean };
  downloadRequest: string | null;
  formData: FormData | null;
  navigationType: string;
}

declare const navigation: EventTarget & { activation: { navigationType: string } | null };
