/** AT-SPI's numbers for roles and states, in our words. */

import type { State } from "../../../../core/node.ts";

const ROLES_BY_NAME: Record<string, number[]> = {
  button: [43, 129],
  toggle: [62],
  checkbox: [7],
  radio: [44],
  switch: [130],
  combobox: [11],
  textbox: [40, 61, 77, 79, 12],
  spinbutton: [52],
  slider: [15, 51],
  link: [88],
  tab: [37],
  menuitem: [35],
  menuitemcheckbox: [8],
  menuitemradio: [45],
  menu: [33, 41],
  option: [32],
  treeitem: [91],
  cell: [56],
  columnheader: [10, 47, 57, 58],
  row: [90],
  table: [55, 65, 66],
  heading: [83],
  text: [1, 29, 73, 81, 116],
  img: [13, 26, 27],
  progressbar: [42, 103],
  alert: [101, 102],
  pane: [49, 82, 95],
  canvas: [6, 18],
  terminal: [60],
  ignored: [48, 50, 59, 64],
};

const ROLES = new Map(
  Object.entries(ROLES_BY_NAME).flatMap(([name, numbers]) => numbers.map((number) => [number, name])),
);

export const PASSWORD_TEXT = 40;
export const WEB_DOCUMENT = 95;
export const LABELLED_BY = 2;

export function roleNamed(number: number): string {
  return ROLES.get(number) ?? "container";
}

const BITS = {
  ...{
    active: 1,
    busy: 3,
    checked: 4,
    editable: 7,
    enabled: 8,
    expanded: 10,
    focusable: 11,
    focused: 12,
    modal: 16,
    multiLine: 17,
    pressed: 20,
    selected: 23,
  },
  ...{ sensitive: 24, showing: 25, singleLine: 26, visible: 30, mixed: 32, required: 33, invalid: 36, readonly: 43 },
};

export function isSet(bits: number[], state: keyof typeof BITS): boolean {
  return (((bits[BITS[state] >> 5] ?? 0) >>> (BITS[state] & 31)) & 1) === 1;
}

const PLAIN_STATES = ["checked", "mixed", "selected", "expanded", "focused", "required", "invalid", "busy"] as const;

export function statesIn(bits: number[], role: string): State[] {
  const states: State[] = PLAIN_STATES.filter((state) => isSet(bits, state));
  if (role === "toggle" && isSet(bits, "pressed") && !states.includes("checked")) states.push("checked");
  if (!isSet(bits, "sensitive") && !isSet(bits, "enabled")) states.push("disabled");
  if (role === "textbox" && (!isSet(bits, "editable") || isSet(bits, "readonly"))) states.push("readonly");
  return states;
}
