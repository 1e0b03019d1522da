import { areaOf, encloses, intersect, overlaps, type Rect } from "../../../core/geometry.ts";
import { squeeze } from "../../../core/text.ts";
import { boxOf, flowsInline, isElement, isPlain, isRendered, shadowOf, slotted } from "../dom.ts";
import { clipInsideFrame } from "../frames.ts";
import { hasScriptedListener, listensToPointer } from "../listeners.ts";
import { noteShadowRoot } from "../shadow-roots.ts";
import { wantsClicks } from "./clickables.ts";
import { isGutter } from "./code-editors.ts";
import { Culled, LONG_LIST, stretchInView, textInView } from "./culling.ts";
import { controlBehind, controlDraft, type Draft, giveRole, moreIn, rowDraft, scrollAxes } from "./draft.ts";
import { shownValue } from "./fields.ts";
import { isRepeatedItem } from "./items.ts";
import { nameOf, rememberingNames } from "./names.ts";
import { isControl, roleOf } from "./roles.ts";
import { shapeControl, shapeGroup, shapeHeading, shapeItem, shapeMessage, shapeRow } from "./shaping.ts";
import type { Sieve } from "./sieve.ts";
import { escapesClipper, isOutside, openSight, overflowIsViewports, type Sight, sightThrough } from "./sight.ts";
import { coveredColumns } from "./spans.ts";
import { noteIfStray } from "./strays.ts";
import { takesText } from "./text-fields.ts";
import { dressed } from "./typography.ts";

const MAX_ELEMENTS = 500_000;
/** What takes no room cannot be passed over by its place. To measure more of it would make the page seem frozen. */
const MAX_MEASURED = 100_000;
const MAX_DEPTH = 400;

const UNDRAWN_TAGS = new Set(["head", "script", "style", "noscript", "template", "defs", "symbol", "title", "desc"]);
const PIXEL_TAGS = new Set(["canvas", "video", "audio", "embed", "object"]);
const GROUP_ROLES = new Set(["dialog", "alertdialog", "listbox", "menu", "radiogroup", "group"]);

/** One pass over the drawn document, or over the part of it that lies in `screen`. */
export class Walk {
  readonly culled = new Culled();
  /** Says which limit it met. */
  cut?: string;
  private drafts: Draft[] = [];
  private run = "";
  /** Kept apart, since reading the end of `run` would copy all of it. */
  private lastPiece = "";
  private runKeepsSpaces = false;
  private block: Element = document.documentElement;
  private elementsMet = 0;
  private depth = 0;

  constructor(
    private readonly screen: Rect | undefined,
    /** Ways to elements that are on screen although their ancestors are not. */
    private readonly paths: Map<Element, Set<Element>> = new Map(),
    private readonly sieve?: Sieve,
  ) {}

  read(root: Element): Draft[] {
    return rememberingNames(() => this.gather(root, () => this.visit(root, openSight(this.screen))));
  }

  private gather(block: Element, visitContent: () => void): Draft[] {
    this.endRun();
    const { drafts, block: outerBlock } = this;
    this.drafts = [];
    this.block = block;
    visitContent();
    this.endRun();
    const inside = this.drafts;
    this.drafts = drafts;
    this.block = outerBlock;
    return inside;
  }

  private add(drafts: Draft[]): void {
    this.endRun();
    for (const draft of drafts) this.drafts.push(draft);
  }

  private endRun(): void {
    if (!this.run) return;
    const name = this.runKeepsSpaces ? this.run.replace(/^\s*\n|\s+$/g, "") : squeeze(this.run);
    if (name) this.drafts.push({ source: this.block, role: "text", name });
    this.run = "";
    this.runKeepsSpaces = false;
  }

  private visitText(node: Text, parent: Element, sight: Sight): void {
    if (sight.invisible || sight.collapsed || sight.faded || sight.sizeless || sight.spoken) return;
    const { data } = node;
    if (!this.run && !/\S/.test(data)) return;
    const text = sight.clip && !(sight.enclosed && data.length < 1000) ? textInView(node, sight.clip) : data;
    this.run += text && !node.previousSibling ? dressed(text, parent, this.run && this.lastPiece.slice(-1)) : text;
    this.lastPiece = text;
    if (!this.runKeepsSpaces && data.includes("\n") && parent.matches("pre, pre *")) this.runKeepsSpaces = true;
  }

  private visitChildren(parent: Element, sight: Sight, visit = (child: Element) => this.visit(child, sight)): void {
    const visitNode = (node: Node): void => {
      if (isElement(node)) visit(node);
      else if (node instanceof Text) this.visitText(node, parent, sight);
    };
    const assigned = slotted(parent);
    if (assigned) {
      assigned.forEach(visitNode);
      return;
    }
    const root = shadowOf(parent);
    if (root && this.screen) noteShadowRoot(root);
    const container = root ?? parent;
    const stretch =
      sight.clip && container.firstElementChild && container.children[LONG_LIST]
        ? stretchInView(container, sight.clip)
        : undefined;
    for (let node = stretch?.first ?? container.firstChild; node && node !== stretch?.end; node = node.nextSibling) {
      visitNode(node);
    }
    if (!stretch) return;
    this.culled.lists.add(parent);
    // Banners and dialogs are mostly appended, so the last few children are always looked at.
    const last = [1, 2, 3].flatMap((back) => container.children[container.children.length - back] ?? []).reverse();
    for (const child of new Set([...(this.paths.get(parent) ?? []), ...last])) {
      if (!this.culled.visited.has(child)) visit(child);
    }
  }

  private visit(element: Element, outer: Sight): void {
    const most = this.screen ? MAX_MEASURED : MAX_ELEMENTS;
    if (++this.elementsMet > most || this.depth > MAX_DEPTH) {
      this.cut ??= `what lies past ${most} elements or ${MAX_DEPTH} levels is left out`;
      return;
    }
    const tag = element.localName;
    if (UNDRAWN_TAGS.has(tag)) return;
    const style = getComputedStyle(element);
    const isPlainElement = !outer.parentListens && isPlain(element, tag) && !hasScriptedListener(element);
    const mayBeMereText = isPlainElement && (!outer.clip || outer.enclosed);
    const known = mayBeMereText ? style.display : undefined;
    if (known === "inline" && this.readsAsItsParent(style, outer)) {
      if (outer.clip) this.culled.visited.add(element);
      this.visitInline(element, outer);
      return;
    }
    if (this.sieve?.drops(element)) {
      this.endRun();
      return;
    }
    const box = outer.clip && boxOf(element);
    let sight = outer;
    if (outer.clipper && (outer.collapsed || (box && !encloses(outer.clip as Rect, box)))) {
      if (escapesClipper(element, style, outer.clipper))
        sight = { ...outer, clip: this.screen, clipper: undefined, collapsed: false };
    }
    if (box && sight.clip) {
      if (!this.paths.has(element) && !overflowIsViewports(element) && isOutside(element, box, sight.clip)) {
        this.culled.boxes.push({ element, clip: sight.clip });
        this.run &&= `${this.run} `;
        return;
      }
      this.culled.visited.add(element);
      noteIfStray(element, style);
    }
    const display = known ?? style.display;
    if (display === "none" || element.hasAttribute("inert")) return;

    this.depth++;
    if (flowsInline(display)) {
      const gap = display === "inline" || display === "contents" ? "" : " ";
      if (tag === "br") this.run = this.runKeepsSpaces ? `${this.run}\n` : `${this.run} `;
      this.run &&= this.run + gap;
      this.visitDrawn(element, tag, style, sight, box, gap !== "");
      this.run &&= this.run + gap;
    } else {
      this.endRun();
      const outerBlock = this.block;
      this.block = element;
      this.visitDrawn(element, tag, style, sight, box, true);
      this.endRun();
      this.block = outerBlock;
    }
    this.depth--;
  }

  private readsAsItsParent(style: CSSStyleDeclaration, outer: Sight): boolean {
    return (
      (style.visibility !== "visible") === outer.invisible &&
      (style.cursor === "pointer") === outer.pointerCursor &&
      (style.fontSize === "0px") === outer.sizeless &&
      (!outer.clip || style.opacity !== "0")
    );
  }

  /** The short way through the spans and the like that make up most of a long text. */
  private visitInline(element: Element, sight: Sight): void {
    const only = element.firstChild;
    if (only instanceof Text && !only.nextSibling && !shadowOf(element)) {
      this.visitText(only, element, sight);
      return;
    }
    this.depth++;
    this.visitPlain(element, () => this.visitChildren(element, sight));
    this.depth--;
  }

  private visitDrawn(
    element: Element,
    tag: string,
    style: CSSStyleDeclaration,
    outer: Sight,
    box: Rect | undefined,
    hasBox: boolean,
  ): void {
    const own: Sight = {
      ...outer,
      enclosed: box !== undefined && areaOf(box) > 0 && encloses(outer.clip as Rect, box),
      invisible: style.visibility !== "visible",
      // Content that fades in when it is scrolled to belongs to the whole document.
      faded: outer.faded || (box !== undefined && style.opacity === "0"),
      sizeless: style.fontSize === "0px",
      pointerCursor: style.cursor === "pointer",
      parentListens: listensToPointer(element),
    };
    const cutsContent = hasBox && style.overflow !== "visible" && !overflowIsViewports(element);
    const inner = cutsContent ? sightThrough(own, element, style, box ?? boxOf(element)) : own;
    const isInClip =
      !box || overlaps(box, outer.clip as Rect) || (areaOf(box) === 0 && encloses(outer.clip as Rect, box));
    const isShown = isInClip && !own.invisible && !own.collapsed && !(own.faded && style.pointerEvents === "none");

    const visitContent = (sight = inner): void => {
      if (tag === "details" && !element.hasAttribute("open")) {
        const summary = element.querySelector(":scope > summary");
        if (summary) this.visit(summary, sight);
      } else if (!hasBox || style.contentVisibility !== "hidden") this.visitChildren(element, sight);
    };
    if (element.ariaHidden === "true" && isBackstage(element, style)) return;
    if (!isShown) {
      if (!takesText(element) && tag !== "select" && tag !== "iframe") visitContent();
      return;
    }

    const standIn = tag === "label" ? controlBehind(element) : element;
    const role = roleOf(standIn, standIn === element ? tag : undefined);
    const more =
      cutsContent && !takesText(element) && tag !== "select" && tag !== "pre"
        ? moreIn(element, scrollAxes(style))
        : undefined;
    const inside = (): Draft[] => this.gather(element, visitContent);

    if (role && isControl(standIn, role)) {
      const control = controlDraft(element, role);
      const isLeaf =
        control.editable || control.options || (!element.firstElementChild && !shadowOf(element) && !element.ariaLabel);
      this.add(isLeaf ? [control] : shapeControl(control, inside()));
    } else if (role === "iframe") {
      const frameClip = own.clip && clipInsideFrame(element, intersect(own.clip, box as Rect));
      if (areaOf(box ?? boxOf(element)) > 4)
        this.add([{ source: element, role, name: nameOf(element, role), frameClip }]);
    } else if (PIXEL_TAGS.has(tag)) {
      giveRole(element, "img");
      this.add([{ source: element, role: "img", name: nameOf(element, "img"), near: tag, actionable: true }]);
    } else if (more && (this.screen || nameOf(element, "region"))) {
      const pane: Draft = {
        source: element,
        role: giveRole(element, "region"),
        name: nameOf(element, "region"),
        actionable: true,
      };
      const children = inside();
      const panes = [{ ...pane, more, children }];
      this.add(role && GROUP_ROLES.has(role) ? shapeGroup(element, role, panes) : panes);
    } else {
      const isClickable =
        !(role && GROUP_ROLES.has(role)) && wantsClicks(element, own.pointerCursor && !outer.pointerCursor);
      if (role === "row") this.visitRow(element, inner, isClickable);
      else if (isClickable) this.add(shapeControl(controlDraft(element, giveRole(element, "clickable")), inside()));
      else if (role) this.visitStructure(element, role, own, inside);
      else if (tag === "label" && namesItsControl(element as HTMLLabelElement))
        visitContent({ ...inner, spoken: true });
      else if (hasBox || element.firstElementChild) this.visitPlain(element, visitContent);
      else visitContent();
    }
  }

  private visitPlain(element: Element, visitContent: () => void): void {
    const start = this.drafts.length;
    visitContent();
    // That it is an item shows only once a control inside it has been read.
    if (!isRepeatedItem(element)) return;
    this.endRun();
    this.add(shapeItem(element, "listitem", this.drafts.splice(start)));
  }

  private visitStructure(element: Element, role: string, sight: Sight, inside: () => Draft[]): void {
    if (role === "img" || role === "progressbar" || role === "meter") {
      const draft: Draft = { source: element, role, name: nameOf(element, role), value: shownValue(element, role) };
      if (!sight.faded && (draft.name || role !== "img")) this.add([draft]);
    } else if (role === "heading") this.add(shapeHeading(element, inside()));
    else if (role === "alert" || role === "tooltip") this.add(shapeMessage(element, role, inside()));
    else if (role === "listitem" || role === "article") this.add(shapeItem(element, role, inside()));
    else if (GROUP_ROLES.has(role)) this.add(shapeGroup(element, role, inside()));
    else this.add(inside());
  }

  private visitRow(element: Element, sight: Sight, isClickable: boolean): void {
    const cells: Draft[][] = [];
    const covered = coveredColumns(element);
    const looseText = this.gather(element, () =>
      this.visitChildren(element, sight, (cell) => {
        const content = this.gather(cell, () => this.visit(cell, sight));
        while (covered.has(cells.length)) cells.push([]);
        if (content.length > 0 || isRendered(cell)) cells.push(content);
        if (cell.nextElementSibling)
          for (let span = 1; span < (cell as HTMLTableCellElement).colSpan; span++) cells.push([]);
      }),
    );
    if (looseText.length > 0) cells.unshift(looseText);
    if (isClickable) giveRole(element, "row");
    this.add(shapeRow(isClickable ? rowDraft(element) : { source: element, role: "row", name: "" }, cells));
  }
}

function namesItsControl({ control }: HTMLLabelElement): boolean {
  return control !== null && !control.ariaLabel && !control.hasAttribute("aria-labelledby");
}

/** Of what is hidden from screen readers, the parts that mean nothing to the eye either. */
function isBackstage(element: Element, style: CSSStyleDeclaration): boolean {
  // A custom list keeps its value in an unseen text field, for the form's sake.
  return isGutter(element) || (takesText(element) && element.tabIndex < 0 && style.opacity === "0");
}
