export { createChecker } from "./checker.js";
export { DubitoError, type ErrorCode } from "./errors.js";
export type * from "./types.js";
