// Runs in a page once the user has asked for it there. It reads nothing until it is told to.
import { findBlocks, Highlighter, mainContent } from "../../pkg/src/page/index.js";
import { check } from "./client.js";
import { answer, askBackground, type ContentMethods, type NewsMethods, type PageState, sender } from "./messages.js";

/** News waits so long for more. */
const NEWS_MS = 200;
/** The infobox is taken from the text's opening. */
const OPENING_CHARACTERS = 6000;
/** Longer ones are no posts, and the models refuse them. */
const LONGEST_POST = 600;

function serve(): ContentMethods["check"] {
  let highlighter: Highlighter | undefined;
  let isNewsDue = false;
  const site = location.hostname;
  const state = (): PageState => ({ site, title: document.title, url: location.href, status: highlighter?.status });
  const tell = (): void => {
    if (isNewsDue) return;
    isNewsDue = true;
    setTimeout(() => {
      isNewsDue = false;
      sender<NewsMethods>()("news", state()).catch(() => {});
    }, NEWS_MS);
  };
  const selected = (): Range | undefined =>
    getSelection()?.isCollapsed === false ? getSelection()?.getRangeAt(0).cloneRange() : undefined;
  const plain = (text: string): string =>
    text
      .replace(/^[#>-] /, "")
      .replace(/\s+/g, " ")
      .trim();
  const clear = (): void => {
    highlighter?.stop();
    highlighter = undefined;
    tell();
  };

  const start = async (what: "page" | "selection"): Promise<void> => {
    const selection = what === "selection" ? selected() : undefined;
    if (what === "selection" && !selection) return;
    const { dismissed } = await askBackground("settings");
    clear();
    highlighter = new Highlighter(
      { check },
      {
        selection,
        dismissed: dismissed.filter((dismissal) => dismissal.site === site).map(({ sentence }) => sentence),
        onDismiss: (sentence) => void askBackground("dismiss", { site, sentence }),
        onChange: tell,
      },
    );
  };

  answer<ContentMethods>({
    check: start,
    clear,
    state,
    reveal: (index) => highlighter?.reveal(index),
    async text() {
      const { blocks } = await findBlocks([mainContent()]);
      const prose = blocks.filter(
        ({ text }) => !text.startsWith("# ") && /[.!?]\W*$/.test(text.replace(/\[\d+\]/g, "")),
      );
      return prose
        .map(({ text }) => plain(text))
        .join("\n\n")
        .slice(0, OPENING_CHARACTERS);
    },
    async posts() {
      const range = selected();
      if (!range) return [];
      const { blocks } = await findBlocks([document.body]);
      const texts = blocks
        .filter(({ pieces }) => pieces.some(({ node }) => range.intersectsNode(node)))
        .map(({ text }) => plain(text));
      // Names, times and counts stand in blocks of their own.
      return texts.filter((text) => text.split(" ").length >= 4 && text.length <= LONGEST_POST);
    },
  });
  return start;
}

declare global {
  var dubitoCheck: ContentMethods["check"] | undefined;
}
// Each click injects this file again.
globalThis.dubitoCheck ??= serve();
