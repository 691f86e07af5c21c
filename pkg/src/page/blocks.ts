// The text that a reader sees, as blocks, each with the way back to its text nodes.
import type { Span } from "../types.js";

const NEVER = `script, style, noscript, template, svg, math, pre, textarea, input, select, button, label, del, s, rt,
  [contenteditable]:not([contenteditable=false]), [role=textbox], [aria-hidden=true], [data-dubito=off], dubito-overlay`;
/** Left out unless the caller names it or selects it. */
const AROUND_THE_TEXT = `nav, aside, footer, menu, dialog, body > header, form:not(:has(article, main, h1)), [role=navigation],
  [role=menu], [role=menubar], [role=banner], [role=contentinfo], [role=complementary], [role=search], [role=dialog]`;
/** The longest stretch of work before the page gets its turn. */
const SLICE_MS = 8;

export interface Block {
  /** With a mark before a heading, an item or a quotation, as `check` reads plain text. */
  text: string;
  element: Element;
  pieces: { node: Text; start: number }[];
}

/** The page's main content if it marks one, and otherwise its body. */
export function mainContent(): Element {
  return [...document.querySelectorAll("main, [role=main]")].find((main) => main.checkVisibility()) ?? document.body;
}

function childrenOf(parent: Element): Iterable<Node> {
  if (parent.localName === "slot") {
    const assigned = (parent as HTMLSlotElement).assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  return [...(parent.shadowRoot ?? parent).childNodes];
}

class Walk {
  readonly blocks: Block[] = [];
  readonly shadowRoots: ShadowRoot[] = [];
  #open: Block | undefined;

  /** Yields before each element, so that the caller can pause. */
  *visit(node: Element, owner: Element, mark: string, isRoot = false): Generator<void> {
    yield;
    if (node.matches(NEVER) || (!isRoot && node.matches(AROUND_THE_TEXT))) return;
    const { display, visibility, whiteSpace, opacity } = getComputedStyle(node);
    if (display !== "contents" && (!node.checkVisibility() || visibility !== "visible" || opacity === "0")) return;
    const isBlock = isRoot || !/^(inline|contents|ruby)/.test(display);
    if (isBlock) this.#open = undefined;
    if (node.localName === "br") return this.#add("\n");
    if (node.localName === "sup" && /^\W*\d/.test(node.textContent ?? "")) {
      // A raised number after a digit is a power, and anywhere else a footnote's.
      if (!/\d$/.test(this.#open?.text ?? "") || node.querySelector("a")) return;
      this.#add("^");
    }
    if (node.shadowRoot) this.shadowRoots.push(node.shadowRoot);
    const own =
      node.localName === "blockquote"
        ? "> "
        : /^h\d$/.test(node.localName)
          ? "# "
          : node.localName === "li"
            ? "- "
            : "";
    const [block, opening] = [isBlock ? node : owner, mark === "> " ? mark : own || mark];
    let quote = node.localName === "q" ? "“" : "";
    for (const child of childrenOf(node)) {
      if (child.nodeType === Node.ELEMENT_NODE) yield* this.visit(child as Element, block, opening);
      if (child.nodeType !== Node.TEXT_NODE || (!this.#open && !/\S/.test((child as Text).data))) continue;
      if (!this.#open) {
        this.#open = { text: opening, element: block, pieces: [] };
        this.blocks.push(this.#open);
      }
      this.#add(quote);
      quote = "";
      this.#open.pieces.push({ node: child as Text, start: this.#open.text.length });
      this.#add(/^(pre|break)/.test(whiteSpace) ? (child as Text).data : (child as Text).data.replace(/\s/g, " "));
    }
    if (node.localName === "q") this.#add("”");
    if (isBlock) this.#open = undefined;
  }

  #add(text: string): void {
    if (this.#open) this.#open.text += text;
  }
}

/** In reading order, through open shadow roots. It never holds the page up for long. */
export async function findBlocks(roots: Element[]): Promise<{ blocks: Block[]; shadowRoots: ShadowRoot[] }> {
  const walk = new Walk();
  let sliceStart = performance.now();
  for (const root of roots.filter((root) => !roots.some((other) => other !== root && other.contains(root)))) {
    for (const _ of walk.visit(root, root, "", true)) {
      if (performance.now() - sliceStart < SLICE_MS) continue;
      await new Promise((resolve) => setTimeout(resolve));
      sliceStart = performance.now();
    }
  }
  return walk;
}

/** A range for each text node, since one range cannot cross into a shadow root. */
export function rangesOf({ pieces }: Block, { start, end }: Span): Range[] {
  return pieces.flatMap(({ node, start: at }) => {
    const [from, to] = [Math.max(start - at, 0), Math.min(end - at, node.length)];
    if (from >= to) return [];
    const range = new Range();
    range.setStart(node, from);
    range.setEnd(node, to);
    return [range];
  });
}
