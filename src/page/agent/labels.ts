const LABELABLE = "input, select, textarea, button, meter, progress, output";

const documentLabels = document.getElementsByTagName("label");

/** What `element.labels` gives. That property searches the whole document anew for every element. */
export function labelsOf(element: Element): HTMLLabelElement[] {
  if (!element.matches(LABELABLE) && !element.localName.includes("-")) return [];
  const { id } = element;
  const labels = new Set<HTMLLabelElement>();
  if (id) {
    const root = element.getRootNode() as ParentNode;
    const all = root === document ? documentLabels : root.querySelectorAll("label");
    for (let i = 0, label = all[0]; label; label = all[++i]) if (label.htmlFor === id) labels.add(label);
  }
  const around = element.closest("label");
  if (around) labels.add(around);
  return [...labels].filter((label) => label.control === element);
}
