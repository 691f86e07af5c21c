export { default, Engine } from "./simd.js";
