/** JSON Schema. Import this on demand, so that only the calls that check something pay for loading it. */

import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { briefJson, type JsonObject } from "../core/json.ts";
import { quote } from "../core/text.ts";

/** With `isLenient`, a slip in the schema is passed over where the meaning is clear. */
export function compile({ $schema: draft, ...rules }: JsonObject, isLenient = false): ValidateFunction {
  const json = JSON.stringify(rules);
  const isModern = draft ? !/draft-0/.test(String(draft)) : json.includes('"prefixItems"');
  const ajv = new (isModern ? Ajv2020 : Ajv)({
    allErrors: true,
    strict: false,
    logger: false,
    ownProperties: true,
    multipleOfPrecision: 9,
    validateSchema: !isLenient,
    unicodeRegExp: !isLenient || /\\[pP]\{/.test(json),
  });
  formats.default(ajv);
  // An asynchronous validator would answer with a promise, which is always true.
  return ajv.compile({ ...rules, $async: false });
}

export function describeFault({ instancePath, message = "", params }: ErrorObject): string {
  const named = params.additionalProperty ?? params.allowedValues;
  // The message may repeat a name or a pattern of the schema's.
  const words = /^[\w ,.<>=-]+$/.test(message) ? message : quote(message, 160);
  return `${quote(instancePath || "/", 80)} ${words}${named ? ` (${briefJson(named, 100)})` : ""}`;
}
