export interface Download {
  /** Where it was saved, or why it was not. */
  outcome: string;
  failed: boolean;
  file?: string;
}
