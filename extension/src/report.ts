// A page's findings, as lists for the panel and as a file.
import { CARD_STYLE, element, evidenceCard, type Marked, plainMessage } from "../../pkg/src/page/index.js";
import type { PageState } from "./messages.js";

/** "Refuted" without "dubious" is too unsure to be shown as a disagreement. */
export const GROUPS: Record<string, (marked: Marked) => boolean> = {
  Dubious: ({ finding }) => finding.dubious,
  Supported: ({ finding }) => finding.verdict === "supported",
  "Not settled": ({ finding }) =>
    !finding.dubious && (finding.verdict === "refuted" || finding.verdict === "not-enough-info"),
  Unchecked: ({ finding }) => finding.verdict === "unchecked",
};

export const details = ({ finding }: Marked): HTMLElement =>
  finding.verdict === "unchecked"
    ? element("p", { className: "note" }, plainMessage(finding.error))
    : evidenceCard(finding);

/** One HTML file. It is built as elements, so a page's text stays text. */
export function report({ title, url, status }: PageState): Blob {
  const page = document.implementation.createHTMLDocument(`Dubito: ${title}`);
  page.documentElement.lang = "en";
  const style = `:root { color-scheme: light dark; font: 16px / 1.5 system-ui; max-width: 44rem; margin: auto } li { margin: 1.5em 0 }`;
  page.head.append(element("style", {}, style + CARD_STYLE));
  page.body.append(
    element("h1", {}, title),
    element("p", {}, `${url}, checked on ${new Date().toISOString().slice(0, 10)}.`),
  );
  if (status?.progress !== 1) page.body.append(element("p", {}, "Part of the page was not checked."));
  for (const [name, holds] of Object.entries(GROUPS)) {
    const items = (status?.marked ?? [])
      .filter(holds)
      .map((marked) => element("li", {}, element("q", {}, marked.sentence), details(marked)));
    page.body.append(element("h2", {}, `${name} (${items.length})`), element("ul", {}, ...items));
  }
  return new Blob(["\ufeff<!doctype html>", page.documentElement.outerHTML], { type: "text/html" });
}
