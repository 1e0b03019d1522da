import { startBackground } from "../background/background.ts";
import { chromiumDriver } from "./driver.ts";

startBackground(chromiumDriver);
void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });
