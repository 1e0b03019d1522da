/** How each action is put to a tab as real input. */

import path from "node:path";
import { DeliveryUnknown } from "../../../core/errors.ts";
import type { Point } from "../../../core/geometry.ts";
import { SELECT_ALL } from "../../../core/keys.ts";
import type { Action, Place, Receipt } from "../../../core/surface.ts";
import type { EditPlan } from "../../../page/agent/act/steps.ts";
import type { InputKind } from "../../../page/agent/act/watch.ts";
import { CdpError } from "../cdp/connection.ts";
import { callTool } from "./calling.ts";
import { type Dialog, readAction } from "./dialog.ts";
import { contentsOf } from "./file-contents.ts";
import { holdKey, pressChord, pressKey } from "./keyboard.ts";
import { navigate } from "./navigation.ts";
import { carryToTop, pointOnScreen } from "./pointing.ts";
import type { StepRun } from "./step-run.ts";
import type { WebTool } from "./web-tools.ts";
import type { World } from "./world.ts";

type ActionOf<Verb> = Extract<Action, { do: Verb }>;

/** Of a longer text, only the end is typed key by key. */
const MOST_KEYS = 120;
/** An editor may take seconds over a longer one, since the browser lays it out again after every line. */
const BULKY_TEXT = 1000;

/** Starts the watch for pointer input, and gives the point of the tab at which to give it. */
async function aim(run: StepRun, place: Place, kind: InputKind): Promise<Point> {
  const { frames } = run.parts;
  if ("point" in place) {
    const main = await run.prepare(frames.main());
    const point = await run.prepare(pointOnScreen(main, place.point, place.view));
    await run.watch(main, kind, () => main.call("begin", kind, false));
    return point;
  }
  const { world, key } = frames.handleOf(place.key);
  const point = await run.watch(
    world,
    kind,
    () => world.call("beginPointer", key, kind, place.words),
    kind === "click",
  );
  return run.prepare(carryToTop(world, point));
}

async function deliverAndSettle(run: StepRun, send: () => Promise<unknown>): Promise<void> {
  await run.deliver(send);
  await run.settle();
}

async function aimClick(run: StepRun, place: Place): Promise<Point> {
  const point = await aim(run, place, "click");
  // What a canvas draws as the pointer arrives is not the click's doing.
  if (run.seesCanvas) await run.prepare(run.parts.mouse.move(point));
  await run.watchPixels(point);
  return point;
}

async function click(run: StepRun, place: Place, button: "left" | "right", count: number): Promise<void> {
  const first = await aimClick(run, place);
  const point = "key" in place && (await run.awaitRestingCanvas()) ? await aimClick(run, place) : first;
  await deliverAndSettle(run, () => run.parts.mouse.click(point, button, count));
}

async function drag(run: StepRun, { at, to }: ActionOf<"drag">): Promise<void> {
  const { frames, mouse } = run.parts;
  const fixedEnd =
    "point" in to ? await run.prepare(frames.main().then((main) => pointOnScreen(main, to.point, to.view))) : undefined;
  const start = await aim(run, at, "motion");
  const findEnd = async (): Promise<Point> => {
    run.progress.throwIfCancelled();
    if (!("key" in to)) return fixedEnd as Point;
    const handle = frames.handleOf(to.key);
    return carryToTop(handle.world, await handle.world.call("aimDrop", handle.key));
  };
  await run.watchPixels(start);
  const linger = async (): Promise<void> =>
    ("key" in to ? frames.handleOf(to.key).world : await frames.main()).call("hoverWithLoad");
  await deliverAndSettle(run, () => mouse.drag(start, findEnd, linger));
}

async function enterText(run: StepRun, text: string, plan: Extract<EditPlan, { isEmpty: boolean }>): Promise<void> {
  const { session, activity } = run.parts;
  if (plan.selectAllFirst) await pressChord(session, SELECT_ALL);
  if (text === "" && !plan.isEmpty) await pressKey(session, "Backspace");
  // Enter and Tab would act, not write, so whatever holds them is inserted, as a paste is.
  const keys = plan.by === "keys" ? (/[\x20-\x7e]*$/.exec(text.slice(-MOST_KEYS))?.[0] ?? "") : "";
  const inserted = text.slice(0, text.length - keys.length);
  if (inserted) await session.send("Input.insertText", { text: inserted });
  if (inserted && !keys && plan.hearsKeys) await pressKey(session, "Shift");
  for (const key of keys) {
    if (
      run.progress.signal.aborted ||
      run.progress.remainingMs === 0 ||
      activity.isInterrupted ||
      run.log.hasNewDocument
    )
      return;
    await pressKey(session, key);
  }
}

async function edit(run: StepRun, world: World, begin: () => Promise<EditPlan>, text = ""): Promise<void> {
  const plan = await run.watch(world, "edit", begin);
  if (plan.by === "keys" && plan.hasNoField) {
    await run.prepare(run.findCanvases(world));
    await run.watchPixels();
  }
  await run.deliver(async () => {
    if (plan.by === "bulk") return world.call("insertLines", text).then(() => pressKey(run.parts.session, "Shift"));
    if (plan.by !== "staging") return enterText(run, text, plan);
    await Promise.all(plan.nudge?.map((key) => pressKey(run.parts.session, key)) ?? []);
    if (await world.call("announceStaged")) run.channel = "dom (script)";
  }, text.length > BULKY_TEXT);
  await run.settle();
}

/** The document of an element, once it is certain that nothing lies over it in the frames around. */
async function uncovered(run: StepRun, tabKey: string): Promise<{ world: World; key: string }> {
  const handle = run.parts.frames.handleOf(tabKey);
  const { world, key } = handle;
  if (world.host) await run.prepare(world.call("aim", key).then((point) => carryToTop(world, point)));
  return handle;
}

async function focusedOr(run: StepRun, tabKey: string | undefined): Promise<{ world: World; key?: string }> {
  return tabKey === undefined ? { world: await run.prepare(run.parts.frames.focused()) } : uncovered(run, tabKey);
}

async function press(run: StepRun, action: ActionOf<"press">): Promise<void> {
  const { world, key } = await focusedOr(run, action.key);
  await run.watch(world, "key", () =>
    key === undefined ? world.call("begin", "key", false) : world.call("beginKey", key),
  );
  await run.watchPixels();
  await deliverAndSettle(run, () => pressChord(run.parts.session, action.chord, run.parts.mouse.modifiers));
}

/** Input that is aimed at nothing, so every document on screen is watched. */
async function useDevice(run: StepRun, action: ActionOf<"button" | "key" | "wheel">): Promise<void> {
  const { frames, mouse, session } = run.parts;
  const kind = action.do === "key" ? "key" : "motion";
  const world = await run.prepare(action.do === "key" ? frames.focused() : frames.main());
  await run.watch(world, kind, () => world.call("begin", kind, false));
  await run.watchPixels(action.do === "key" ? undefined : mouse.at);
  await deliverAndSettle(run, async () => {
    if (action.do === "key") mouse.modifiers = await holdKey(session, action.name, action.isDown, mouse.modifiers);
    else if (action.do === "button")
      await (action.isDown
        ? mouse.hold(action.button)
        : mouse.release(action.button, action.drops === false ? mouse.heldAt : undefined));
    else await mouse.wheel(mouse.at, action.by);
  });
}

async function scroll(run: StepRun, { at, direction }: ActionOf<"scroll">): Promise<void> {
  const { frames, mouse } = run.parts;
  let world = await run.prepare(frames.main());
  let start: string | Point | undefined;
  if (at && "point" in at) start = await run.prepare(pointOnScreen(world, at.point, at.view));
  else if (at) {
    const handle = frames.handleOf(at.key);
    const isFrame = handle.world.childFrames.has(handle.key);
    world = isFrame ? await run.prepare(frames.inside(handle)) : handle.world;
    start = isFrame ? undefined : handle.key;
  }
  const { moved, wheelAt } = await run.watch(world, "motion", () => world.call("beginScrolling", start, direction));
  if (moved) run.log.effects.push({ kind: "scroll" });
  if (wheelAt) {
    const point = await run.prepare(carryToTop(world, wheelAt));
    await run.watchPixels(point);
    await run.deliver(() => mouse.wheel(point, direction));
  }
  await run.settle();
}

async function upload(run: StepRun, { key: tabKey, files }: ActionOf<"upload">): Promise<void> {
  const { frames } = run.parts;
  let { world, key } = frames.handleOf(tabKey);
  const inputKey = await run.prepare(world.call("fileInputOf", key));
  let input: { key: string } | { backendNodeId: number };
  if (inputKey) input = { key: inputKey };
  else {
    await click(run, { key: tabKey }, "left", 1);
    run.receipt();
    const { backendNodeId, frameId } = run.log.fileChooser ?? {};
    if (!backendNodeId || !frameId) {
      run.log.mishap = "it was clicked, but no file chooser opened; aim at the control that picks files";
      return;
    }
    run.log.fileChooser = undefined;
    world = await run.prepare(frames.worldOf(frameId));
    input = { backendNodeId };
  }
  await run.prepare(run.parts.gate.spareUploads(true));
  const names = files.map((file) => path.basename(file));
  await world.withElement(input, async (objectId) => {
    await run.watch(world, "edit", () => world.callOn("beginUpload", objectId, names));
    // An extension may be denied the disk, and is then handed the bytes.
    let isDenied = false;
    await run.deliver(() =>
      world.session.send("DOM.setFileInputFiles", { objectId, files }).catch((error) => {
        isDenied = error instanceof CdpError && /not allowed/i.test(error.message);
        if (!isDenied) throw error;
      }),
    );
    const contents = isDenied ? await contentsOf(files) : undefined;
    await deliverAndSettle(run, async () => contents && world.callOn("giveFiles", objectId, contents));
  });
}

async function answerDialog(run: StepRun, dialog: Dialog, action: Action): Promise<Receipt> {
  const { activity } = run.parts;
  const meaning = readAction(dialog, action);
  run.channel = "dialog";
  if (typeof meaning === "object") {
    const { key, text, unlock } = action as ActionOf<"type">;
    const typed = unlock?.(dialog.origin) ?? text;
    meaning.value = key === undefined ? meaning.value + typed : typed;
    meaning.concealed ||= unlock !== undefined;
    const reading = { wanted: [typed], actual: [meaning.value], partial: key === undefined };
    return { channel: run.channel, effects: [], reading, pending: [] };
  }
  await run.progress.race(dialog.answer(meaning), "the browser did not take the answer; try again");
  if (activity.dialog === dialog) activity.dialog = undefined;
  if (dialog.kind === "beforeunload" && !meaning) activity.navigating.clear();
  run.log.effects.push({ kind: "dialog" });
  // No step is watching a document that asks as it loads, and the rest of it comes only now.
  const isUnwatched = run.parts.watching.every((world) => world.isGone);
  if (isUnwatched && /confirm|prompt/.test(dialog.kind)) run.log.arrivals.add(run.parts.frames.mainId);
  await run.settle();
  // Being turned away is what was asked for.
  if (dialog.kind === "signIn" && !meaning) run.log.mishap = undefined;
  return run.receipt();
}

async function type(run: StepRun, action: ActionOf<"type">): Promise<void> {
  const { world, key } = await focusedOr(run, action.key);
  const secret = action.unlock?.(await run.prepare(world.call("origin")));
  if (secret === undefined)
    return edit(run, world, () => world.call("beginTyping", key, action.text, false), action.text);

  // Real keys go wherever the focus is by then, which may be another site's frame. This goes to one document.
  await run.watch(world, "edit", () => world.call("beginTyping", key, secret, true));
  await deliverAndSettle(run, async () => {
    await world.call("insertSecret", secret);
    await pressKey(run.parts.session, "Shift");
  });
}

async function dispatch(run: StepRun, action: Exclude<Action, { do: "call" }>): Promise<void> {
  switch (action.do) {
    case "click":
    case "double_click":
    case "right_click":
      return click(
        run,
        action.at,
        action.do === "right_click" ? "right" : "left",
        action.do === "double_click" ? 2 : 1,
      );
    case "hover": {
      const point = await aim(run, action.at, "motion");
      await run.watchPixels(point);
      return deliverAndSettle(run, () => run.parts.mouse.move(point));
    }
    case "drag":
      return drag(run, action);
    case "type":
      return type(run, action);
    case "select": {
      const { world, key } = await uncovered(run, action.key);
      return edit(run, world, () => world.call("beginSelecting", key, action.options));
    }
    case "press":
      return press(run, action);
    case "scroll":
      return scroll(run, action);
    case "button":
    case "key":
    case "wheel":
      return useDevice(run, action);
    case "scroll_to":
      // In a tab, revealing an element has done that.
      return;
    case "upload":
      return upload(run, action);
    default:
      return navigate(run, action);
  }
}

export async function perform(run: StepRun, action: Action): Promise<Receipt> {
  const { activity } = run.parts;
  // A person may leave a page without answering its demand for a password.
  if (activity.dialog?.kind === "signIn" && action.do === "goto") {
    await answerDialog(run, activity.dialog, { do: "press", chord: { modifiers: [], key: "Escape" } });
  }
  if (activity.dialog) return answerDialog(run, activity.dialog, action);
  if (action.do === "call") return callTool(run, action.action as WebTool, action.args);
  await dispatch(run, action);
  if (run.log.fileChooser) {
    run.log.effects.push({ kind: "dialog" });
    activity.note("this opens a file chooser; use upload on the same element");
  }
  const receipt = run.receipt();
  const isClick = action.do.endsWith("click") && "at" in action && action.at && "key" in action.at;
  if (isClick && !run.hasArrived && receipt.effects.length === 0) {
    throw new DeliveryUnknown("the page did not report the click; look before you repeat it");
  }
  return receipt;
}
