export * from "./simd.js";
export { default } from "./simd.js";
