/**
 * The wasm's memory, in pages of 64 KiB: what `./build.sh load` shows the largest calls to use, and room for a full cache
 * of the wiki's answers. Past it, the engine crashes and starts anew.
 */
export const MEMORY_PAGES = 93 * 16;
