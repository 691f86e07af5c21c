// How a result is shown, wherever that is.
import { isWikipedia, LICENCE } from "../credit.js";
import type { ErrorCode } from "../errors.js";
import type { Evidence, Fact, Result } from "../types.js";
import { element, link } from "./dom.js";

export const CARD_STYLE = `
.dubito-card { overflow-wrap: anywhere; }
.dubito-card :is(h2, p, figure, blockquote) { margin: 0; }
.dubito-card > :not(:first-child) { margin-top: 0.65em; }
.dubito-card h2 { font-size: 1.05em; }
.dubito-card[data-verdict="refuted"] h2 { color: light-dark(#b9291b, #ff9083); }
.dubito-card[data-verdict="supported"] h2 { color: light-dark(#17713f, #66d196); }
.dubito-card figure { padding-left: 0.8em; border-left: 3px solid light-dark(#d5d4ce, #4b5160); }
.dubito-card details figure { margin-top: 0.65em; }
.dubito-card blockquote { font: 1.05em / 1.45 Georgia, serif; }
.dubito-card :is(figcaption, small) { display: block; font-size: 0.85em; color: light-dark(#5b6270, #aeb4c0); }
.dubito-card a { color: light-dark(#1f55c4, #8fb4ff); }
.dubito-card ins { font-weight: 700; text-decoration: none; }
.dubito-facts { border-collapse: collapse; width: 100%; }
.dubito-facts :is(th, td) { padding: 0.3em 0.8em 0.3em 0; border-top: 1px solid light-dark(#d5d4ce, #4b5160); text-align: left; vertical-align: top; }
.dubito-facts th { overflow-wrap: normal; }
.dubito-facts th::first-letter { text-transform: uppercase; }
`;

const MESSAGES: Partial<Record<ErrorCode, string>> = {
  "wiki-unreachable": "The wiki cannot be reached. You may be offline.",
  "wiki-timeout": "The wiki did not answer in time.",
  "wiki-rate-limited": "The wiki has asked for a pause. Try again in a minute.",
  "pack-unavailable": "The models could not be downloaded. You may be offline.",
};

/** An error as a reader, and not a programmer, should see it. */
export const plainMessage = ({ code, message }: { code?: ErrorCode; message: string }): string =>
  (code && MESSAGES[code]) ?? message;

/** With a text fragment, which scrolls to the sentence. Only its ends are given, since the page has footnote marks between. */
function addressOf({ url, text }: Evidence): string | undefined {
  const words = text.replace(/\.$/, "").split(" ");
  const ends = words.length > 7 ? [words.slice(0, 3), words.slice(-3)] : [words];
  const encode = (part: string[]): string =>
    encodeURIComponent(part.join(" ").replace(/\p{Cs}/gu, "")).replaceAll("-", "%2D");
  return url && `${url.split("#")[0]}#:~:text=${ends.map(encode).join(",")}`;
}

function quotation(evidence: Evidence): HTMLElement {
  const { title, text } = evidence;
  return element(
    "figure",
    {},
    element("blockquote", {}, text),
    title !== "" && element("figcaption", {}, link(addressOf(evidence), title)),
  );
}

function heading({ verdict, dubious, evidence: [first] }: Result): string {
  const host = first?.revision && first.url && URL.canParse(first.url) ? new URL(first.url).hostname : "";
  const source = first && isWikipedia(first) ? "Wikipedia" : host ? `The wiki at ${host}` : "The source";
  if (verdict === "not-enough-info") return "? Not enough information";
  return verdict === "supported" ? `✓ ${source} agrees` : `✗ ${source} ${dubious ? "disagrees" : "may disagree"}`;
}

/** It says what the source says, and never that a claim is false. */
export function evidenceCard(result: Result): HTMLElement {
  const { claim, verdict, evidence, correction } = result;
  const quotations = evidence.map(quotation);
  const card = element(
    "div",
    { className: "dubito-card" },
    element("h2", {}, heading(result)),
    element("p", {}, claim),
  );
  card.dataset.verdict = verdict;
  if (evidence.length === 0) card.append(element("p", {}, "No page on its subject was found."));
  else if (verdict !== "not-enough-info") card.append(...quotations);
  else card.append(element("details", {}, element("summary", {}, "The closest sentences"), ...quotations));
  if (correction) {
    const wrong = claim.slice(correction.start, correction.end);
    card.append(
      element("p", {}, "It says ", element("ins", {}, correction.text), ", not ", element("del", {}, wrong), "."),
    );
  }
  if (evidence.some(isWikipedia))
    card.append(element("small", {}, "Quoted from Wikipedia, under ", link(LICENCE.url, LICENCE.name), "."));
  return card;
}

export function factTable(facts: Fact[]): HTMLElement {
  if (facts.length === 0) return element("p", {}, "The text gives none of the properties.");
  const row = (name: string): HTMLElement => {
    const values = facts.filter(({ property }) => property === name).map(({ value }) => element("div", {}, value));
    return element("tr", {}, element("th", { scope: "row" }, name), element("td", {}, ...values));
  };
  const names = new Set(facts.map(({ property }) => property));
  return element("table", { className: "dubito-facts" }, element("tbody", {}, ...[...names].map(row)));
}
