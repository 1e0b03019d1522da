/** Checks arguments against a schema that somebody else has written. */

import { createContext, Script } from "node:vm";
import type { ValidateFunction } from "ajv";
import { isOpenEnded, parametersOf } from "../core/declared.ts";
import { codeOf, HandeyeError, messageOf } from "../core/errors.ts";
import { type JsonObject, showName } from "../core/json.ts";
import { quote } from "../core/text.ts";

const VALIDATORS_KEPT = 200;
const FAULTS_NAMED = 3;
const CHECK_MS = 1000;
/** Only these can make a check run on without end. */
const MAY_RUN_ON = /"(pattern|patternProperties|format|\$ref|\$dynamicRef)":/;

const validators = new Map<string, ValidateFunction>();
let clock: { script: Script; context: JsonObject } | undefined;

/** A script's timeout also ends a regular expression. */
function inTime<T>(work: () => T): T {
  clock ??= { script: new Script("work()"), context: createContext() };
  return clock.script.runInContext(Object.assign(clock.context, { work }), { timeout: CHECK_MS });
}

/** What is wrong with the arguments, if anything. A name that the schema lacks is wrong, since it would be dropped unseen. */
export async function faultIn(args: JsonObject, schema: JsonObject): Promise<string | undefined> {
  const parameters = parametersOf(schema);
  const known = new Set(parameters.map(({ name }) => name));
  const strays = isOpenEnded(schema) ? [] : Object.keys(args).filter((name) => !known.has(name));
  const missing = parameters.filter(({ name, isRequired }) => isRequired && !Object.hasOwn(args, name));
  const faults = [
    ...strays.map((name) => `it has no argument ${showName(name)}`),
    ...missing.map(({ name }) => `${showName(name)} is missing`),
  ];
  if (faults.length > 0) return faults.slice(0, FAULTS_NAMED).join(", and ");

  const { compile, describeFault } = await import("./validator.ts");
  const json = JSON.stringify(schema);
  try {
    const validate = validators.get(json) ?? inTime(() => compile(schema, true));
    if (validators.size === VALIDATORS_KEPT) validators.clear();
    validators.set(json, validate);
    if (MAY_RUN_ON.test(json) ? inTime(() => validate(args)) : validate(args)) return undefined;
    // Each choice of a list fails by itself as well.
    const errors = (validate.errors ?? []).filter(({ schemaPath }) => !/\/(any|one)Of\/\d/.test(schemaPath));
    return errors.slice(0, FAULTS_NAMED).map(describeFault).join(", and ");
  } catch (error) {
    const cause = codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? "it takes too long" : quote(messageOf(error), 160);
    throw new HandeyeError(`its schema cannot be used to check the arguments (${cause}); its author must mend that`);
  }
}
