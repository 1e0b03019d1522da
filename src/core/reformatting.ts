const PLAIN_NUMBER = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)\s*$/;

// No two parts in a row take the same characters, or a long text would cost the square of its length.
const AMOUNT = /^[^\d.,-]*(?:(-)[^\d.,]*)?(\d+|\d{1,3}(?:[.,'\s]\d{3})+)(?:[.,](\d{1,2}))?[^\d.,]*$/;

const DATE = /^(\d+([./-])\d+\2\d+|\p{L}+\.? \d+, \d{4}|\d+ \p{L}+\.? \d{4})$/u;
const TIME = /^\d+:\d\d( ?[ap]m)?$/i;

function isSameMoment(a: string, b: string): boolean {
  const unpadded = (text: string): string => text.toLowerCase().replace(/\b0(?=\d)| /g, "");
  if ((DATE.test(a) || TIME.test(a)) && unpadded(a) === unpadded(b)) return true;
  return DATE.test(a) && DATE.test(b) && Date.parse(a) === Date.parse(b);
}

/** An amount in any country's writing, such as `1.250,5` or `$1,250.50`. */
function amountIn(text: string): { value: number; hasFraction: boolean } | undefined {
  const [, sign = "", whole, fraction] = AMOUNT.exec(text) ?? [];
  if (whole === undefined) return undefined;
  return { value: Number(`${sign}${whole.replace(/\D/g, "")}.${fraction ?? 0}`), hasFraction: fraction !== undefined };
}

/** Whether a field only dressed the text up, as a phone mask or a price field does. */
export function isReformatted(wanted: string, actual: string): boolean {
  // Between numbers, a lost sign or point is another number although every digit is kept.
  if (PLAIN_NUMBER.test(wanted) && PLAIN_NUMBER.test(actual)) return Number(wanted) === Number(actual);
  if (isSameMoment(wanted, actual)) return true;
  const [given, shown] = [amountIn(wanted), amountIn(actual)];
  if (given && shown && (given.hasFraction || shown.hasFraction)) {
    if (given.value !== shown.value) return false;
    // The field may add a unit, but not put another in the place of the one that was typed.
    if (!/\p{L}|\p{Sc}/u.test(wanted)) return true;
  }
  const essence = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}\p{Extended_Pictographic}]/gu, "");
  const [kept, typed] = [essence(actual), essence(wanted)];
  if (typed === "") return wanted.trim() === "" && kept === "";
  if (PLAIN_NUMBER.test(wanted) && Number(wanted) === Number(actual.replace(/[^\d.-]/g, ""))) return true;
  const isAfterCode = (number: string): boolean =>
    kept.endsWith(number) && /^\d{1,3}$/.test(kept.slice(0, -number.length));
  // A country's code takes the place of a leading zero.
  const hasCountryCode = actual.startsWith("+") && [typed, typed.replace(/^0(?=\d{6})/, "")].some(isAfterCode);
  return kept === typed || hasCountryCode;
}
