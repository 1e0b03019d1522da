import { showActivity } from "./activity.ts";
import { showChat } from "./chat.ts";
import { byId } from "./dom.ts";
import { connect } from "./hub.ts";
import { showMacros } from "./macros.ts";
import { showSettings } from "./settings.ts";
import { showStrip } from "./strip.ts";

const tabs = [...document.querySelectorAll<HTMLElement>("[role=tab]")];

function choose(chosen: HTMLElement): void {
  for (const tab of tabs) {
    const view = byId(tab.getAttribute("aria-controls") as string);
    Object.assign(tab, { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 });
    view.hidden = tab !== chosen;
    if (tab === chosen) view.dispatchEvent(new Event("shown"));
  }
}

for (const [at, tab] of tabs.entries()) {
  tab.onfocus = tab.onclick = () => tab.ariaSelected === "true" || choose(tab);
  tab.onkeydown = ({ key }) => {
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
    if (to !== undefined) tabs.at(to)?.focus();
  };
}

choose(tabs[0] as HTMLElement);
showStrip();
showActivity();
showMacros();
showChat();
showSettings();
connect();
