/** All that comes from a page, a model or a client enters the panel through `make`, and so stays text. */

import type { Picture } from "../../src/core/extension.ts";

export function byId<Found extends HTMLElement = HTMLButtonElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

export function figureOf({ name, mimeType, base64 }: Picture): HTMLElement {
  const image = Object.assign(make("img", ""), { src: `data:${mimeType};base64,${base64}`, alt: name });
  return make("figure", "", image, make("figcaption", "", name));
}

export function say(element: HTMLElement, text: string, tone: "good" | "bad" | "" = ""): void {
  Object.assign(element, { textContent: text, className: tone });
}

export function onSubmit(formId: string, handle: () => unknown): void {
  byId(formId).onsubmit = (event) => {
    event.preventDefault();
    handle();
  };
}
