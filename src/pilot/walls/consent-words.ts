/** How consent walls put it, in the languages where they are common. All patterns are for folded text. */

import { fold } from "../../core/search.ts";

const anyOf = (...ways: string[]): RegExp => new RegExp(ways.join("|"), "u");
const whole = (...ways: string[]): RegExp => new RegExp(`^(?:${ways.join("|")})$`, "u");

const USE =
  "us(?:e|es|ing|a|an|amos)|utili[sz]\\p{L}+|verwend\\p{L}+|nutz\\p{L}+|setz\\p{L}+|gebruik\\p{L}*|använder|używa\\p{L}*|wykorzyst\\p{L}+|korzyst\\p{L}+";

/** A recipe for cookies, or a sign-up that links to a cookie policy, says none of this. */
const OF_COOKIES = anyOf(
  `\\b(?:${USE}|stores?|sets?|accept\\p{L}*|allow|consent to|agree to)\\b(?: [\\p{L},'-]+){0,5} (?:cookies|cookie(?! polic))\\b`,
  `cookies?[ -](?:consent|settings|preferences|notice|banner|einstellungen|help us|are used)`,
  "we (?:value|care about|respect) your privacy|your privacy choices",
  "(?:we and|wir und|nous et) (?:our|unsere|nos) (?:\\d+ )?(?:partners?|partenaires)",
);

const OF_CONSENT = /(?:withdraw|revoke) (?:your )?consent|process(?:es)? (?:your )?personal (?:data|information)/;
const OF_TRACKING = /advertis|analytics|tracking|cookies|additional services|third-party services/;

/** Consent alone may be to a treatment or a contract, which is not ours to answer. */
export function asksConsent(text: string): boolean {
  return OF_COOKIES.test(text) || (OF_CONSENT.test(text) && OF_TRACKING.test(text));
}

const ABOUT_CONSENT = anyOf(
  "\\b(?:accept|allow|reject|decline|refuse|manage)\\b(?: \\p{L}+){0,3} (?:cookies|consent)\\b",
  "(?:cookie|consent) (?:banner|wall|dialog|notice|settings|preferences)",
);

export const isAboutConsent = (goal: string): boolean => ABOUT_CONSENT.test(fold(goal));

const KIND =
  "(?:strictly |technisch )?(?:necessary|essential|required|notwendige|erforderliche|essenzielle|essentielle|nécessaires|essentiels|necesarias|necessari|noodzakelijke|nödvändiga|niezbędne)";
const ONLY = "(?:only|just|nur|uniquement|solo|sólo|alleen|endast|tylko)";
const SCOPE =
  "(?: (?:all|alle|alles|tout|tous|todo|todas|todos|tutto|tutti|tudo|alla|wszystk\\p{L}+|optional|additional|non-?(?:essential|necessary)|unnecessary|analytics|marketing|advertising|tracking|the|les|las|i|cookies?))*";
const CLOSING =
  "(?: (?:and|&|und|et|y|e) (?:close|continue|exit|weiter|schließen|fermer|continuer|cerrar|continuar|chiudi|continua))?";
const ALL_FIRST = "(?:(?:i|je|no,|alle|alles|tout|cookies) ){0,2}";

const WITHOUT =
  "continue without (?:accepting|agreeing|cookies)|continuer sans accepter|continuar sin aceptar|continua senza accettare|weiter ohne (?:einwilligung|zustimmung)";

/** This one often stands above the notice. */
export const GO_ON_WITHOUT = whole(WITHOUT);

export const REJECT = whole(
  `${ALL_FIRST}(?:reject|decline|deny|disable(?= )|opt[ -]out(?: of)?|nicht zustimmen|refuse|disagree|ablehnen|refuser|rechazar|rifiuta|rejeitar|recusar|weigeren|afwijzen|avvisa|neka|odrzuć)${SCOPE}${CLOSING}`,
  `(?:\\p{L}+ )?(?:${ONLY} (?:\\p{L}+ ){0,2}${KIND}(?: \\p{L}+){0,2}|${KIND}(?: cookies)?(?: ${ONLY})?)`,
  `(?:i )?(?:do not|don't) (?:accept|agree|consent|allow)${SCOPE}|no,? thanks?(?: you)?`,
  WITHOUT,
);

export const ACCEPT = whole(
  `(?:yes,? )?${ALL_FIRST}(?:accept|allow|agree|consent|akzeptieren|zustimmen|annehmen|erlauben|accepter|j'accepte|aceptar|acepto|accetta|accetto|aceitar|accepteren|acceptera|godkänn|akceptuj\\p{L}*)${SCOPE}${CLOSING}`,
  "ok(?:ay)?(?:,? got it)?|got it|that's ok|i understand|understood|einverstanden|verstanden|akkoord|d'accord",
);

export const SETTINGS = whole(
  "(?:(?:manage|set|change|view|show|more|cookie|privacy|my|your|individual) )*(?:settings|preferences|options|choices|purposes)",
  "manage(?: cookies| consent)?|customi[sz]e(?: \\p{L}+){0,2}|let me choose",
  "(?:cookie-)?einstellungen(?: verwalten)?|anpassen|personnaliser|paramétrer|configurar|personalizza|instellingen",
);

export const SAVE = whole(
  `(?:save|confirm|submit)(?: (?:my|current|cookie))?(?: (?:settings|preferences|choices?|selection))?${CLOSING}`,
  "(?:accept|allow) (?:selected|selection|current selection)",
  "(?:auswahl |einstellungen )?(?:speichern|bestätigen)|enregistrer(?: \\p{L}+){0,2}|guardar(?: \\p{L}+)?|salva(?: \\p{L}+)?|opslaan",
);

/** Enough to take a button for consent where nothing floats. */
export const EXPLICIT = /\b(?:all|alle|alles|tout|todo|todas|tutto|tutti|cookies?)\b/;

/** The choice against one purpose, in a wall's settings. */
export const OFF = whole("off|no|disagree|reject|decline|deny|disabled?|aus|nein|ablehnen|non|refuser");

export const HARMLESS = whole(
  "[x×✕✖]|close|dismiss|(?:learn|read|find out) more|more info(?:rmation)?|(?:cookie|privacy) policy",
);

export const MAY_REFUSE =
  /\b(?:no|not|reject|decline|refus|disab|opt|without|only|nicht|ohne|nur|ablehn|sans|sin|senza|rechaz|rifiut)/;

/** Money, a contract, or a question. */
export const OTHER_SUBJECT = /\p{Sc}|\b(?:terms|subscri|contract|agb\b)|\?/u;
