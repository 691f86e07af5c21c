// Chooses the blocks to check next, and the text around them that tells whom "she" means.
import type { Span } from "../types.js";
import type { Block } from "./blocks.js";

/** Checked in one go. A reader who scrolls waits for no more than this. */
const RUN_CHARACTERS = 1200;
const CONTEXT_CHARACTERS = 6000;
const BREAK = "\n\n";

export interface Excerpt {
  text: string;
  within: Span;
  /** The blocks to check, by their indices, and where each starts in `text`. */
  run: { index: number; start: number }[];
}

/** The same for a block whose own text and neighbours are the same, wherever its nodes are now. */
export function keysOf(blocks: Block[]): string[] {
  let heading = "";
  return blocks.map(({ text }, index) => {
    if (text.startsWith("# ")) heading = text;
    const near = [index - 2, index - 1, index].map((at) => blocks[at]?.text);
    return [heading, ...near, blocks[index + 1]?.text.slice(0, 100)].join("\0");
  });
}

/** How far a block is from the screen. One above counts for more, since people read downwards. */
function distance({ element }: Block): number {
  const { top, bottom } = element.getBoundingClientRect();
  return Math.max(0, top - innerHeight, -4 * bottom);
}

export function nextExcerpt(blocks: Block[], isWaiting: (index: number) => boolean): Excerpt | undefined {
  let [first, least] = [-1, Number.POSITIVE_INFINITY];
  for (const [index, block] of blocks.entries()) {
    const away = isWaiting(index) ? distance(block) : least;
    if (away < least) [first, least] = [index, away];
    if (least === 0) break;
  }
  if (first < 0) return undefined;
  const texts = blocks.map(({ text }) => text);
  // Without a gap, or a pronoun would be taken for somebody who was named before it.
  let from = first;
  for (let length = 0; from > 0 && length < CONTEXT_CHARACTERS;) length += texts[--from]?.length ?? 0;
  const heading = texts.slice(0, from).findLast((text) => text.startsWith("# "));
  let text = [heading ?? [], texts.slice(from, first), ""].flat().join(BREAK);
  const [start, run] = [text.length, [] as Excerpt["run"]];
  for (let index = first; index < blocks.length && isWaiting(index) && text.length - start < RUN_CHARACTERS; index++) {
    run.push({ index, start: text.length });
    text += texts[index] + BREAK;
  }
  // The next block may take the last sentence back.
  return { text: text + (texts[first + run.length] ?? ""), within: { start, end: text.length }, run };
}
