/** Put here by the build. */
declare const PACKAGE_VERSION: string;

export const VERSION = PACKAGE_VERSION;
