/** Code editors draw only the lines in view, and some take their keys through a hidden field. */

export const KEY_CATCHING_EDITOR = "div.CodeMirror, div.monaco-editor, div.ace_editor";
const KEY_CATCHER = 'textarea:not([readonly], [aria-hidden="true"]), .native-edit-context';
const LINE = ".cm-line, .CodeMirror-code .CodeMirror-line, .view-line, .ace_line";

/** The hidden field of an editor that is itself no field. */
export function keyCatcherOf(element: Element): HTMLElement | undefined {
  if (!element.matches(KEY_CATCHING_EDITOR)) return undefined;
  return element.querySelector<HTMLElement>(KEY_CATCHER) ?? undefined;
}

export function isCodeEditor(element: Element): boolean {
  return element.classList.contains("cm-content") || keyCatcherOf(element) !== undefined;
}

export function isGutter(element: Element): boolean {
  return element.classList.contains("cm-gutters");
}

export function drawnCodeIn(editor: Element): string {
  return [...editor.querySelectorAll(LINE)]
    .map((line) => ({ top: line.getBoundingClientRect().top, text: line.textContent ?? "" }))
    .sort((a, b) => a.top - b.top)
    .map(({ text }) => text.replace(/\u200b/g, "").replace(/\u00a0/g, " "))
    .join("\n");
}
