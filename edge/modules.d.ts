declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}

declare module "*/edge/relaxed.js" {
  const bind: import("../pkg/dist/edge/runtime.js").Bind;
  export default bind;
}
