/** The wasm's memory, in pages of 64 KiB: the models, and room for the largest calls. `./build.sh load` tells how much they use. */
export const MEMORY_PAGES = 92 * 16;
