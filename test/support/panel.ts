import { expect } from "vitest";
import { eventually } from "./processes.ts";
import type { UsersBrowser } from "./users-browser.ts";

/** Uses the side panel as its user does. Puppeteer cannot give Firefox real input in an extension's page. */
export async function panelOf(browser: UsersBrowser) {
  const page = await browser.openPanel();
  const text = (css: string) => page.$eval(css, (element) => (element as HTMLElement).innerText);
  const press = (name: string) =>
    page.evaluate((wanted) => {
      const isMeant = (button: HTMLButtonElement) =>
        button.checkVisibility() && (button.ariaLabel ?? button.textContent) === wanted;
      const button = [...document.querySelectorAll("button")].find(isMeant);
      if (!button) throw new Error(`The panel shows no button ${wanted}`);
      button.click();
    }, name);
  return {
    page,
    text,
    press,
    shows: (css: string, wanted: string | RegExp) => eventually(async () => expect(await text(css)).toMatch(wanted)),
    fill: (css: string, value: string) =>
      page.$eval(
        css,
        (field, given) => {
          (field as HTMLInputElement).value = given;
          for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
        },
        value,
      ),
  };
}
