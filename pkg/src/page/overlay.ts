// Our one element in a page. What it shows is in a shadow root and in the top layer, out of reach of the page's styles.
import { CARD_STYLE } from "./card.js";
import { addStyle, element } from "./dom.js";

// From inside a shadow root, `!important` beats the page's own.
const STYLE = `${CARD_STYLE}
:host { all: initial !important; display: block !important; position: absolute !important; }
:host::before, :host::after { content: none !important; }
[popover] {
  color-scheme: light dark; box-sizing: border-box; inset: auto; margin: 0; padding: 14px; direction: ltr;
  border: 1px solid light-dark(#8a8f99, #6b7280); border-radius: 10px; box-shadow: 0 6px 24px #0004;
  background: light-dark(#fff, #20232a); color: light-dark(#22262e, #e9eaee); font: 14px / 1.45 system-ui, sans-serif;
}
[role="dialog"] { width: min(380px, 100vw - 16px); max-height: min(440px, 100vh - 16px); overflow: auto; }
.corner { right: 12px; bottom: 12px; padding: 8px 12px; cursor: pointer; }
.unless-focused:not(:focus) { opacity: 0; pointer-events: none; }
.actions { display: flex; flex-wrap: wrap; gap: 8px; margin-top: 12px; }
.actions button { padding: 5px 10px; border: 1px solid #8a8f99; border-radius: 6px; background: none; color: inherit; font: inherit; cursor: pointer; }
`;
const GAP = 8;

export class Overlay {
  readonly host = document.createElement("dubito-overlay");
  readonly #root = this.host.attachShadow({ mode: "open" });

  constructor() {
    addStyle(this.#root, STYLE);
  }

  get focused(): Element | null {
    return this.#root.activeElement;
  }

  show(node: HTMLElement): void {
    // Beside the body, which a framework may own.
    if (!this.host.isConnected) document.documentElement.append(this.host);
    node.popover = "manual";
    if (node.parentNode !== this.#root) this.#root.append(node);
    node.togglePopover(true);
  }

  hide(node: HTMLElement): void {
    node.remove();
    if (!this.#root.firstChild) this.host.remove();
  }
}

export function dialog(): HTMLElement {
  return element("div", { role: "dialog", ariaLabel: "What the source says", tabIndex: -1, lang: "en" });
}

/** Below the text, or above it where there is more room. */
export function placeBeside(node: HTMLElement, rectangles: DOMRect[]): void {
  const [first, last] = [rectangles[0], rectangles.at(-1)];
  if (!first || !last) return;
  const { width, height } = node.getBoundingClientRect();
  const { clientWidth } = document.documentElement;
  const isBelow = last.bottom + GAP + height <= innerHeight || innerHeight - last.bottom > first.top;
  const top = isBelow ? last.bottom + GAP / 2 : first.top - GAP / 2 - height;
  node.style.left = `${Math.max(GAP, Math.min((isBelow ? last : first).left, clientWidth - width - GAP))}px`;
  node.style.top = `${Math.max(GAP, Math.min(top, innerHeight - height - GAP))}px`;
}
