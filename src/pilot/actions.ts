/** Which declared actions a model is offered, and how. */

import { actionDetails, type DeclaredAction, parametersOf, signatureOf } from "../core/declared.ts";
import { quote, squeeze } from "../core/text.ts";

/** One that anybody would have to agree to is never offered. A form's own fields serve as well as its filling in. */
export const isOffered = ({ confirmer, onlyFillsForm, isDisabled }: DeclaredAction): boolean =>
  !confirmer && !onlyFillsForm && !isDisabled;

export const takesArguments = ({ schema }: DeclaredAction): boolean =>
  parametersOf(schema).length > 0 || schema.additionalProperties === true;

export const needsArguments = ({ schema }: DeclaredAction): boolean =>
  parametersOf(schema).some(({ isRequired }) => isRequired) || schema.additionalProperties === true;

export function meaningOf(action: DeclaredAction): string {
  const signature = signatureOf({ name: "_", schema: action.schema }).slice(1);
  return squeeze([signature, quote(action.summary, 120), ...actionDetails(action)].join(" "));
}
