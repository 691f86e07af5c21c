export { default } from "./simd.js";
