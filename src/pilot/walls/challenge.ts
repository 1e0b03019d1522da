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
    "(verify|verifying|confirm|prove|checking if|make sure)( that)? you('re| are) (a |not a )?(real )?(human|person|robot|bot)\\b",
    "are you (a )?(human|robot|bot)\\?",
    "^i('m| am) (a )?human\\W*$|('m|am|'re|are) not a (ro)?bot\\b",
    "press (&|and) hold.*(human|bot)",
    "checking your browser",
    "unusual traffic from your",
    "(complete|solve) (the|this) (security check|captcha)",
    "(enter|type) the ((characters|letters) (you see|shown)|(characters|letters|text|code) (shown |you see )?in the (image|picture))",
    "select all (images|squares) (with|containing)",
    "kein roboter|dass sie ein mensch sind|pas un robot|que vous êtes (un )?humain|no soy un robot|non sono un robot",
  ].join("|"),
);
const WIDGET = /captcha|turnstile|security challenge|verification challenge|human verification/;
const INTERSTITIAL_TITLE = /^(just a moment|attention required! \| cloudflare|robot check|human verification)\W*$/;
/** A longer text that holds such words is about challenges, and is none. */
const WALL_TEXT = 800;
const WALL_CONTROLS = 2;
const DEMAND_REACH = 3;
const DEMAND_TEXT = 150;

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
  // A demand in a form stands right before its field.
  const isDemanded = (node: UiNode, at: number): boolean => {
    const lead = all.slice(Math.max(0, at - DEMAND_REACH), at);
    const own = lead.slice(lead.findLastIndex((other) => other.actionable) + 1);
    return (
      isInput(node) && node.role !== "button" && own.some((text) => textOf(text).length < DEMAND_TEXT && demands(text))
    );
  };
  const parts = new Set(flatten(all.filter((node, at) => isWidget(node) || isDemanded(node, at))));
  const others = all.filter((node) => !parts.has(node));
  const inputs = others.filter(isInput);
  const isAsked =
    INTERSTITIAL_TITLE.test(fold(screen.title)) || others.some((node) => !node.actionable && demands(node));
  const isWall = isSmall(others) && (isAsked ? inputs.length <= WALL_CONTROLS : parts.size > 0 && inputs.length === 0);
  return isWall || parts.size > 0 ? { keys: new Set([...parts].flatMap(({ key }) => key ?? [])), isWall } : undefined;
}
