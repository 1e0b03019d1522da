const PLAIN_NUMBER = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)\s*$/;

// No two parts in a row take the same characters, or a long text would cost the square of its length.
const AMOUNT = /^[^\d.,-]*(?:(-)[^\d.,]*)?(\d+|\d{1,3}(?:[.,'\s]\d{3})+)(?:[.,](\d{1,2}))?[^\d.,]*$/;

const DATE_OR_TIME = /^\d+([./-])\d+\1\d+$|^\d+:\d\d$/;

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
  const unpadded = (text: string): string => text.replace(/\b0(?=\d)/g, "");
  if (DATE_OR_TIME.test(wanted) && unpadded(wanted) === unpadded(actual)) return true;
  const [given, shown] = [amountIn(wanted), amountIn(actual)];
  if (given && shown && (given.hasFraction || shown.hasFraction) && given.value !== shown.value) return false;
  const essence = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}\p{Extended_Pictographic}]/gu, "");
  const [kept, typed] = [essence(actual), essence(wanted)];
  if (typed === "") return wanted.trim() === "" && kept === "";
  if (PLAIN_NUMBER.test(wanted) && Number(wanted) === Number(actual.replace(/[^\d.-]/g, ""))) return true;
  const hasCountryCode =
    actual.startsWith("+") && kept.endsWith(typed) && /^\d{1,3}$/.test(kept.slice(0, -typed.length));
  return kept === typed || hasCountryCode;
}
