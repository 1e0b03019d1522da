import { expect } from "vitest";
import { eventually } from "./processes.ts";

/** Uses the side panel as its user does. Puppeteer cannot give Firefox real input in an extension's page. */
export async function panelOf(browser) {
  const page = await browser.openPanel();
  const text = (css) => page.$eval(css, (element) => element.innerText);
  const press = (name) =>
    page.evaluate((wanted) => {
      const isMeant = (button) => button.checkVisibility() && (button.ariaLabel ?? button.textContent) === wanted;
      [...document.querySelectorAll("button")].find(isMeant).click();
    }, name);
  return {
    page,
    text,
    press,
    shows: (css, wanted) => eventually(async () => expect(await text(css)).toMatch(wanted)),
    fill: (css, value) =>
      page.$eval(
        css,
        (field, given) => {
          field.value = given;
          for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
        },
        value,
      ),
  };
}
