/** What a click or a sent form leads to, where the browser would not do it or would not tell us in time. */

import { ancestorsOf } from "../../../src/page/agent/dom.ts";
import { isFileInput } from "../../../src/page/agent/see/fields.ts";
import { blame, emit, isAgentsDoing, tell } from "./port.ts";
import { lend } from "./remote.ts";

const NO_WINDOW = "Firefox opens that new tab only for real input; have the user do this step";

/** Runs `last` after all of the page's listeners for an event that has just set out, wherever they stop it. */
function afterListeners(event: Event, last: () => void): void {
  const done = new AbortController();
  const check = (heard: Event): void => {
    if (heard !== event || !(event.cancelBubble || event.currentTarget === window)) return;
    done.abort();
    if (!event.defaultPrevented) last();
  };
  for (const node of event.composedPath()) node.addEventListener(event.type, check, { signal: done.signal });
  setTimeout(() => done.abort());
}

export function openWindow(url: string): void {
  if (/^https?:/.test(url)) {
    emit("Page.windowOpen", { url });
    tell({ type: "open", url });
  } else blame(NO_WINDOW);
}

export function offerChooser(input: Element): void {
  if (isAgentsDoing()) emit("Page.fileChooserOpened", { backendNodeId: lend(input) });
}

function expectNavigation(url: string, reason: string): void {
  emit("Page.frameRequestedNavigation", { url, reason, disposition: "currentTab" });
}

const targetOf = (own: string): string =>
  (own || (document.querySelector<HTMLBaseElement>("base[target]")?.target ?? "")).toLowerCase();

const isHere = (target: string): boolean => target === "" || target === "_self";

function isNewWindow(target: string): boolean {
  if (target === "" || target.startsWith("_")) return target === "_blank";
  return window === top && !document.querySelector(`:is(iframe, frame)[name="${CSS.escape(target)}" i]`);
}

function onClick(event: MouseEvent): void {
  const path = ancestorsOf(event.composedPath()[0] as Element);
  if (isFileInput(path[0])) offerChooser(path[0]);
  const link = path.find((element) => element.matches("a[href], area[href]")) as HTMLAnchorElement | undefined;
  if (typeof link?.href !== "string") return;
  const { href } = link;
  const target = targetOf(link.target);
  if (link.hasAttribute("download")) tell({ type: "download", url: href });
  else if (isNewWindow(target) || event.ctrlKey || event.metaKey) {
    event.preventDefault();
    openWindow(href);
  } else if (
    isHere(target) &&
    /^https?:/.test(href) &&
    !(href.includes("#") && href.split("#")[0] === location.href.split("#")[0])
  )
    expectNavigation(href, "anchorClick");
}

function onSubmit(event: SubmitEvent): void {
  const { target: form, submitter } = event;
  const attribute = (name: string): string =>
    submitter?.getAttribute(`form${name}`) ?? (form as Element).getAttribute(name) ?? "";
  const url = URL.parse(attribute("action"), document.baseURI)?.href ?? "";
  const target = targetOf(attribute("target"));
  if (attribute("method") === "dialog" || !/^https?:/.test(url)) return;
  if (isHere(target)) expectNavigation(url, "formSubmissionPost");
  else if (isNewWindow(target)) {
    event.preventDefault();
    blame(NO_WINDOW);
  }
}

/** `form.submit()` raises no event. Says whether the form is held back. */
export function holdsForm(target: string): boolean {
  const isHeld = isAgentsDoing() && isNewWindow(targetOf(target));
  if (isHeld) blame(NO_WINDOW);
  return isHeld;
}

function onNavigate({ destination: { url, sameDocument }, downloadRequest }: NavigateEvent): void {
  if (downloadRequest !== null) tell({ type: "download", url });
  else if (!sameDocument) expectNavigation(url, "scriptInitiated");
}

export function followDefaults(): void {
  addEventListener("click", (event) => isAgentsDoing() && afterListeners(event, () => onClick(event)), true);
  addEventListener("submit", (event) => isAgentsDoing() && afterListeners(event, () => onSubmit(event)), true);
  navigation.addEventListener("navigate", (event) => onNavigate(event as NavigateEvent));
  navigation.addEventListener("currententrychange", (event) => {
    const { navigationType: how } = event as NavigateEvent;
    if (how) tell({ type: "moved", url: location.href, how });
  });
}
