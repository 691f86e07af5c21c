// The underlines, and the card that hover, tap or keyboard opens on one.
import type { Result } from "../types.js";
import { evidenceCard } from "./card.js";
import { addStyle, button, element } from "./dom.js";
import { dialog, Overlay, placeBeside } from "./overlay.js";

const NAME = "dubito-dubious";
const UNDERLINE = `::highlight(${NAME}) { text-decoration: underline wavy #e0432f 1.5px; background-color: #e0432f1f; }`;
const [HOVER_MS, LEAVE_MS] = [150, 350];

export interface Mark {
  result: Result;
  ranges: Range[];
  /** The card's buttons, by their labels. */
  actions: Record<string, () => void>;
}

const rectanglesOf = ({ ranges }: Mark): DOMRect[] => ranges.flatMap((range) => [...range.getClientRects()]);

export class Marks {
  readonly #overlay = new Overlay();
  readonly #card = dialog();
  /** A highlight cannot take the focus, so this stands for all of them in the tab order. */
  readonly #entry = button("", () => this.#step(0));
  readonly #ended = new AbortController();
  #marks: Mark[] = [];
  #open: Mark | undefined;
  /** Whether the card stays when the pointer leaves. */
  #isPinned = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #hovered: Mark | "card" | undefined;

  constructor() {
    Object.assign(this.#entry, { className: "corner unless-focused", lang: "en" });
    const options = { signal: this.#ended.signal, passive: true, capture: true };
    document.addEventListener(
      "pointermove",
      (event) => event.pointerType === "mouse" && this.#hover(this.#at(event)),
      options,
    );
    document.addEventListener("click", (event) => this.#click(this.#at(event)), options);
    document.addEventListener("keydown", (event) => event.key === "Escape" && this.#close(), options);
    for (const name of ["scroll", "resize"]) addEventListener(name, () => this.#place(), options);
  }

  set(marks: Mark[]): void {
    // Several highlighters may share a page.
    const highlight = CSS.highlights.get(NAME) ?? new Highlight();
    for (const range of this.#marks.flatMap(({ ranges }) => ranges)) highlight.delete(range);
    for (const range of marks.flatMap(({ ranges }) => ranges)) {
      highlight.add(range);
      addStyle(document, UNDERLINE);
      const root = range.startContainer.getRootNode();
      if (root.nodeType === Node.DOCUMENT_FRAGMENT_NODE) addStyle(root as ShadowRoot, UNDERLINE);
    }
    CSS.highlights.set(NAME, highlight);
    this.#marks = marks;
    this.#entry.textContent = `Review ${marks.length} dubious ${marks.length === 1 ? "claim" : "claims"}`;
    if (marks.length > 0) this.#overlay.show(this.#entry);
    else this.#overlay.hide(this.#entry);
    const open = marks.find(({ result }) => result === this.#open?.result);
    if (open) this.#open = open;
    else this.#close();
    this.#place();
  }

  /** Opens the card, and gives it the focus. */
  focus(result: Result): void {
    const mark = this.#marks.find((mark) => mark.result === result);
    if (!mark) return;
    this.#show(mark, true);
    this.#card.focus({ preventScroll: true });
  }

  end(): void {
    this.set([]);
    this.#ended.abort();
  }

  #at(event: MouseEvent): Mark | "card" | undefined {
    if (event.composedPath().includes(this.#overlay.host)) return "card";
    const { clientX: x, clientY: y } = event;
    const holds = ({ left, right, top, bottom }: DOMRect): boolean =>
      x >= left && x <= right && y >= top && y <= bottom + 3;
    return this.#marks.find((mark) => rectanglesOf(mark).some(holds));
  }

  #hover(target: Mark | "card" | undefined): void {
    if (target === this.#hovered) return;
    this.#hovered = target;
    clearTimeout(this.#timer);
    if (target === "card" || this.#isPinned) return;
    this.#timer = target
      ? setTimeout(() => this.#show(target, false), HOVER_MS)
      : setTimeout(() => this.#close(), LEAVE_MS);
  }

  #click(target: Mark | "card" | undefined): void {
    if (target === "card") this.#isPinned = this.#open !== undefined;
    else if (target) this.#show(target, true);
    else this.#close();
  }

  /** To the mark so many after the open one, or to the first. */
  #step(by: number): void {
    const mark = this.#marks[(Math.max(this.#marks.indexOf(this.#open as Mark), 0) + by) % this.#marks.length];
    mark?.ranges[0]?.startContainer.parentElement?.scrollIntoView({ block: "center", behavior: "instant" });
    if (mark) this.focus(mark.result);
  }

  #show({ result }: Mark, isPinned: boolean): void {
    clearTimeout(this.#timer);
    const mark = this.#marks.find((mark) => mark.result === result);
    if (!mark) return;
    [this.#open, this.#isPinned] = [mark, isPinned];
    const next = this.#marks.length > 1 ? { Next: () => this.#step(1) } : {};
    const actions = Object.entries({ ...mark.actions, ...next, Close: () => this.#close() });
    const buttons = actions.map(([label, act]) => button(label, act));
    this.#card.replaceChildren(evidenceCard(result), element("div", { className: "actions" }, ...buttons));
    this.#overlay.show(this.#card);
    this.#place();
  }

  #place(): void {
    if (this.#open) placeBeside(this.#card, rectanglesOf(this.#open));
  }

  #close(): void {
    clearTimeout(this.#timer);
    if (this.#card.contains(this.#overlay.focused)) this.#entry.focus({ preventScroll: true });
    [this.#open, this.#isPinned] = [undefined, false];
    this.#overlay.hide(this.#card);
  }
}
