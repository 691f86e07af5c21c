// Checks a page's text, what is on screen first, and keeps its underlines in step with the page.
import { type PlainError, toPlain } from "../errors.js";
import type { CheckOptions, Finding, Result } from "../types.js";
import { type Block, findBlocks, mainContent, rangesOf } from "./blocks.js";
import { type Excerpt, keysOf, nextExcerpt } from "./excerpt.js";
import { Marks } from "./marks.js";

/** A page that never stops changing is read again no more often than this. */
const RESCAN_MS = 250;
const WATCHED = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["class", "style", "hidden", "open"],
};

export interface HighlightOptions {
  /** A selector or an element. The default is the page's main content. */
  target?: string | Element | undefined;
  /** Checks only the sentences that touch this range. */
  selection?: Range | undefined;
  topic?: string | undefined;
  /** Sentences that are not to be underlined. */
  dismissed?: Iterable<string> | undefined;
  onDismiss?: ((sentence: string) => void) | undefined;
  /** Adds a button for it to a card with a correction. `wrong` covers the words to replace. */
  onCorrect?: ((wrong: Range[], right: string) => void) | undefined;
  onChange?: ((status: Status) => void) | undefined;
}

export interface Marked {
  /** As the page has it. */
  sentence: string;
  /** Its offsets are into its block's text. */
  finding: Finding;
}

export interface Status {
  /** From 0 to 1. At 1 nothing is left to do, until the page changes. */
  progress: number;
  /** In the page's order, without the dismissed ones. */
  marked: Marked[];
  /** Why the checking has stopped. */
  error?: PlainError | undefined;
}

interface Checks {
  check(text: string, options: CheckOptions): AsyncIterable<Finding>;
}

function shifted(finding: Finding, by: number): Finding {
  const shift = <T extends { start: number; end: number }>(span: T): T => ({
    ...span,
    start: span.start - by,
    end: span.end - by,
  });
  if (finding.verdict === "unchecked" || !finding.correction?.source) return shift(finding);
  return { ...shift(finding), correction: { ...finding.correction, source: shift(finding.correction.source) } };
}

export class Highlighter {
  readonly #checker: Checks;
  readonly #options: HighlightOptions;
  readonly #dismissed: Set<string>;
  readonly #marks = new Marks();
  readonly #observer = new MutationObserver((changes) => this.#changed(changes));
  /** By each block's key, so that they outlive a re-render. */
  #results = new Map<string, { findings: Finding[]; isDone: boolean }>();
  #blocks: Block[] = [];
  #keys: string[] = [];
  #running: { keys: string[]; controller: AbortController } | undefined;
  #scan: "due" | "running" | "again" | undefined;
  #error: PlainError | undefined;
  #isStopped = false;

  constructor(checker: Checks, options: HighlightOptions = {}) {
    [this.#checker, this.#options, this.#dismissed] = [checker, options, new Set(options.dismissed)];
    this.#observer.observe(document.documentElement, WATCHED);
    void this.#rescan();
  }

  get status(): Status {
    const size = (counts: (index: number) => boolean): number =>
      this.#blocks.reduce((sum, { text }, index) => sum + (counts(index) ? text.length : 0), 0);
    const [waiting, all] = [size((index) => this.#isWaiting(index)), size(() => true)];
    const progress = this.#scan === "running" && all === 0 ? 0 : 1 - waiting / Math.max(all, 1);
    return {
      progress,
      marked: this.#located().map(({ sentence, finding }) => ({ sentence, finding })),
      error: this.#error,
    };
  }

  /** Scrolls to one of `status.marked`, and opens its card if it is dubious. */
  reveal(index: number): void {
    const found = this.#located()[index];
    if (!found) return;
    const ranges = rangesOf(found.block, found.finding);
    const [first, last] = [ranges[0], ranges.at(-1)];
    first?.startContainer.parentElement?.scrollIntoView({ block: "center", behavior: "instant" });
    if (found.finding.dubious) this.#marks.focus(found.finding);
    else if (first && last)
      getSelection()?.setBaseAndExtent(first.startContainer, first.startOffset, last.endContainer, last.endOffset);
  }

  /** Removes everything that it added to the page. */
  stop(): void {
    this.#isStopped = true;
    this.#observer.disconnect();
    this.#running?.controller.abort();
    this.#marks.end();
  }

  #isWaiting(index: number): boolean {
    const { selection } = this.#options;
    const isWanted = !selection || this.#blocks[index]?.pieces.some(({ node }) => selection.intersectsNode(node));
    return Boolean(isWanted) && !this.#results.get(this.#keys[index] as string)?.isDone;
  }

  #located(): (Marked & { block: Block })[] {
    const { selection } = this.#options;
    const overlaps = (range: Range): boolean =>
      !selection ||
      range.startContainer.getRootNode() !== selection.startContainer.getRootNode() ||
      (selection.compareBoundaryPoints(Range.END_TO_START, range) < 0 &&
        selection.compareBoundaryPoints(Range.START_TO_END, range) > 0);
    return this.#blocks.flatMap((block, index) =>
      (this.#results.get(this.#keys[index] as string)?.findings ?? [])
        .filter((finding) => !selection || rangesOf(block, finding).some(overlaps))
        .map((finding) => ({
          block,
          finding,
          sentence: block.text.slice(finding.start, finding.end).replace(/\s+/g, " "),
        }))
        .filter(({ sentence }) => !this.#dismissed.has(sentence)),
    );
  }

  #paint(): void {
    if (this.#isStopped) return;
    const { onCorrect, onDismiss } = this.#options;
    // Until the next scan, a block may have changed under its findings.
    const isIntact = ({ text, pieces }: Block): boolean =>
      pieces.every(
        ({ node, start }) =>
          node.isConnected &&
          text.slice(start, start + node.length).replace(/\s/g, " ") === node.data.replace(/\s/g, " "),
      );
    const dubious = this.#located().filter(({ finding, block }) => finding.dubious && isIntact(block));
    this.#marks.set(
      dubious.map(({ block, finding, sentence }) => {
        const [result, actions] = [finding as Result, {} as Record<string, () => void>];
        const { source, text } = result.correction ?? {};
        if (onCorrect && source && text)
          actions[`Change to “${text}”`] = () => onCorrect(rangesOf(block, source), text);
        actions.Dismiss = () => {
          this.#dismissed.add(sentence);
          onDismiss?.(sentence);
          this.#report();
        };
        return { result, ranges: rangesOf(block, finding), actions };
      }),
    );
  }

  #report(): void {
    this.#paint();
    if (!this.#isStopped) this.#options.onChange?.(this.status);
  }

  #changed(changes: MutationRecord[]): void {
    const isOurs = (node: Node): boolean => node.nodeName === "DUBITO-OVERLAY";
    if (
      changes.every(
        ({ type, addedNodes, removedNodes }) => type === "childList" && [...addedNodes, ...removedNodes].every(isOurs),
      )
    )
      return;
    if (this.#scan === "running") this.#scan = "again";
    if (this.#scan) return;
    this.#scan = "due";
    this.#paint();
    setTimeout(() => this.#rescan(), RESCAN_MS);
  }

  #roots(): Element[] {
    const { target, selection } = this.#options;
    if (typeof target === "string") return [...document.querySelectorAll(target)];
    const [main, selected] = [target ?? mainContent(), selection?.commonAncestorContainer];
    if (!selected || main.contains(selected)) return [main];
    return [selected.nodeType === Node.ELEMENT_NODE ? (selected as Element) : (selected.parentElement ?? main)];
  }

  async #rescan(): Promise<void> {
    if (this.#isStopped) return;
    this.#scan = "running";
    const { blocks, shadowRoots } = await findBlocks(this.#roots());
    if (this.#isStopped) return;
    for (const root of shadowRoots) this.#observer.observe(root, WATCHED);
    const [before, isStale] = [this.#keys, (this.#scan as string) === "again"];
    [this.#blocks, this.#keys, this.#scan] = [blocks, keysOf(blocks), isStale ? "due" : undefined];
    if (isStale) setTimeout(() => this.#rescan(), RESCAN_MS);
    const current = new Set(this.#keys);
    this.#results = new Map([...this.#results].filter(([key]) => current.has(key)));
    if (this.#running?.keys.every((key) => !current.has(key))) this.#running.controller.abort();
    const isSame =
      before.length > 0 && before.length === blocks.length && before.every((key, index) => key === this.#keys[index]);
    if (isSame) this.#paint();
    else this.#report();
    void this.#work();
  }

  async #work(): Promise<void> {
    while (!this.#running && !this.#isStopped && !this.#error) {
      const excerpt = nextExcerpt(this.#blocks, (index) => this.#isWaiting(index));
      if (!excerpt) return;
      const controller = new AbortController();
      this.#running = { keys: excerpt.run.map(({ index }) => this.#keys[index] as string), controller };
      try {
        await this.#check(excerpt, this.#running.keys, controller.signal);
      } catch (thrown) {
        if (!controller.signal.aborted) this.#error = toPlain(thrown);
      }
      this.#running = undefined;
      this.#report();
    }
  }

  async #check({ text, within, run }: Excerpt, keys: string[], signal: AbortSignal): Promise<void> {
    const results = keys.map((key) => {
      const result = { findings: [] as Finding[], isDone: false };
      this.#results.set(key, result);
      return result;
    });
    for await (const finding of this.#checker.check(text, { topic: this.#options.topic, within, signal })) {
      const at = run.findLastIndex(({ start }) => start <= finding.start);
      results[at]?.findings.push(shifted(finding, run[at]?.start ?? 0));
      this.#report();
      // The rest of the page would fail alike, slowly.
      if (finding.verdict === "unchecked" && /^wiki-(unreachable|timeout|rate-limited)/.test(finding.error.code))
        throw finding.error;
    }
    for (const result of results) result.isDone = true;
  }
}
