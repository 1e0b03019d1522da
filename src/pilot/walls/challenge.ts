/** Knows a test for humans when it sees one, so that the loop keeps its hands off. */

import { flatten, type UiNode } from "../../core/node.ts";
import { fold } from "../../core/search.ts";
import type { Observation } from "../../core/surface.ts";
import { textOf } from "../context.ts";

export interface Challenge {
  /** Its own controls and frames. */
  keys: Set<string | undefined>;
  /** Nothing else can be done until it is passed. */
  isWall: boolean;
}

const DEMAND = new RegExp(
  [
    "(verify|verifying|confirm|prove|checking if|make sure)( that)? you('re| are) (a |not a )?(real )?(human|person|robot|bot)",
    "are you (a )?(human|robot|bot)\\?",
    "i('m| am) (not a robot|(a )?human)",
    "press (&|and) hold.*(human|bot)",
    "checking your browser",
    "unusual traffic from your",
    "(complete|solve) (the|this) (security check|captcha)",
    "(enter|type) the (characters|letters|text|code) (you see|shown|in the (image|picture))",
    "select all (images|squares) (with|containing)",
    "kein roboter|dass sie ein mensch sind|pas un robot|que vous êtes (un )?humain|no soy un robot|non sono un robot",
  ].join("|"),
);
const WIDGET = /captcha|turnstile|security challenge|verification challenge|human verification/;
const INTERSTITIAL_TITLE = /^(just a moment|attention required! \| cloudflare|robot check|human verification)\W*$/;
/** A longer text that holds such words is about challenges, and is none. */
const WALL_TEXT = 800;
const WALL_CONTROLS = 3;

const isInput = (node: UiNode): boolean =>
  node.actionable === true && !["link", "iframe", "region"].includes(node.role);
const demands = (node: UiNode): boolean => DEMAND.test(fold(textOf(node)));

function isWidget(node: UiNode): boolean {
  const isNamedSo = WIDGET.test(fold(textOf(node)));
  if (node.role !== "iframe") return isInput(node) && (demands(node) || (isNamedSo && node.editable === true));
  // The badge of an invisible check holds only links.
  const inside = flatten(node.children ?? []);
  return (isNamedSo || inside.some(demands)) && inside.some(isInput) && isSmall(inside);
}

const isSmall = (nodes: UiNode[]): boolean => nodes.reduce((sum, node) => sum + textOf(node).length, 0) < WALL_TEXT;

export function challengeIn(screen: Observation, whole: UiNode[] | undefined): Challenge | undefined {
  const all = flatten(whole ?? screen.nodes);
  const parts = new Set(flatten(all.filter(isWidget)));
  const others = all.filter((node) => !parts.has(node));
  const inputs = others.filter(isInput);
  const isAsked =
    INTERSTITIAL_TITLE.test(fold(screen.title)) || others.some((node) => !node.actionable && demands(node));
  const isWall = isSmall(others) && (isAsked ? inputs.length <= WALL_CONTROLS : parts.size > 0 && inputs.length === 0);
  return isWall || parts.size > 0 ? { keys: new Set([...parts].flatMap(({ key }) => key ?? [])), isWall } : undefined;
}
