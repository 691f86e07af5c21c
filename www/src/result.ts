// Shows a result. Claims, titles and sentences only ever become text nodes.
import type { Evidence, Result, Verdict } from "dubito";

export interface Source {
  /** As in "Wikipedia disagrees". */
  name: string;
  isWikipedia: boolean;
}

const WORDING: Record<Verdict, { heading: string; lead: string }> = {
  supported: { heading: "✓ Supported", lead: "agrees:" },
  refuted: { heading: "✗ Refuted", lead: "disagrees:" },
  "not-enough-info": {
    heading: "? Not enough information",
    lead: "neither supports nor contradicts this, in what Dubito read.",
  },
};

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const link = (href: string, text: string): HTMLElement =>
  element("a", { href, target: "_blank", rel: "noreferrer" }, text);

function quotation({ title, text, url, revision }: Evidence): HTMLElement {
  const caption = element("figcaption", {}, url ? link(url, title) : title, revision ? `, revision ${revision}` : "");
  return element("figure", {}, element("blockquote", {}, text), caption);
}

export function showResult(
  card: HTMLElement,
  { claim, verdict, scores, dubious, evidence, correction }: Result,
  source: Source,
): void {
  const { heading, lead } = WORDING[verdict];
  const percent = (score: number): string => `${Math.min(99, Math.round(100 * score))}%`;
  const quotations = evidence.map(quotation);
  card.dataset.verdict = verdict;
  card.replaceChildren(
    element("h2", {}, verdict === "refuted" && !dubious ? "✗ Possibly refuted" : heading),
    element("p", { className: dubious ? "claim dubious" : "claim" }, claim),
  );
  card.hidden = false;
  if (evidence.length === 0) {
    card.append(element("p", {}, `${source.name} has no page that matches. Does the claim name its subject?`));
    return;
  }
  card.append(
    element("p", {}, `${source.name} ${verdict === "refuted" && !dubious ? "seems to disagree:" : lead}`),
    ...(verdict === "not-enough-info"
      ? [element("details", {}, element("summary", {}, "The closest sentences"), ...quotations)]
      : quotations),
    ...(correction
      ? [
          element(
            "p",
            {},
            element("del", {}, claim.slice(correction.start, correction.end)),
            " → ",
            element("ins", {}, correction.text),
          ),
        ]
      : []),
    element(
      "p",
      { className: "note" },
      `Supported ${percent(scores.supported)} · Refuted ${percent(scores.refuted)} · Not enough information ${percent(scores.notEnoughInfo)}`,
    ),
  );
  if (source.isWikipedia) {
    const licence = link("https://creativecommons.org/licenses/by-sa/4.0/", "CC BY-SA 4.0");
    card.append(element("p", { className: "note" }, "Quoted from Wikipedia, under ", licence, "."));
  }
}
