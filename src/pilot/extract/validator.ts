/** A module of its own, so that only `extract` pays for loading the validator. */

import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";

export function compile({ $schema: draft, ...rules }: Record<string, unknown>): ValidateFunction {
  const isModern = draft ? !/draft-0/.test(String(draft)) : JSON.stringify(rules).includes('"prefixItems"');
  const ajv = new (isModern ? Ajv2020 : Ajv)({ allErrors: true, strict: false, logger: false });
  formats.default(ajv);
  // An asynchronous validator would answer with a promise, which is always true.
  return ajv.compile({ ...rules, $async: false });
}
