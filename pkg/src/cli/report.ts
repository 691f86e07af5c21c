// Results as people read them in a terminal.
import { stripVTControlCharacters } from "node:util";
import { isWikipedia, LICENCE } from "../credit.js";
import type { PlainError } from "../errors.js";
import type { Evidence, Result } from "../types.js";

export type Outcome = { line: number | undefined } & (
  | Result
  | { claim: string; verdict: "unchecked"; error: PlainError }
);

/** An overlong claim is refused, and need not be echoed whole. */
const LONGEST_ECHO = 1000;

/** Text from a file or a wiki must not be able to drive the terminal. */
export const printable = (text: string): string => stripVTControlCharacters(text).replace(/\p{Cc}+/gu, " ");

export function quote({ title, text, url }: Evidence): string[] {
  const source = [title, url].filter(Boolean).join(", ");
  return [`  "${text}"`, ...(source ? [`    ${source}`] : [])];
}

export function correct({ claim, correction }: Result): string[] {
  return correction ? [`  Correction: "${claim.slice(correction.start, correction.end)}" → "${correction.text}"`] : [];
}

export function credit(sources: { url?: string }[]): string[] {
  return sources.some(isWikipedia) ? [`  Text from Wikipedia, ${LICENCE.name}: ${LICENCE.url}`] : [];
}

export const percent = (score: number): string => `${Math.floor(100 * score)}%`;

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export const print = (lines: string[]): void => console.log(lines.map(printable).join("\n"));

function explain(outcome: Outcome): string[] {
  if (outcome.verdict === "unchecked") {
    return [
      `unchecked${outcome.line ? ` (line ${outcome.line})` : ""}: ${outcome.claim.slice(0, LONGEST_ECHO)}`,
      `  ${outcome.error.message}`,
    ];
  }
  const { claim, verdict, scores, dubious } = outcome;
  const settled = verdict !== "not-enough-info";
  // Sentences that settle nothing are only a hint of where we looked.
  const evidence = settled ? outcome.evidence : outcome.evidence.slice(0, 1);
  const sureness = `${percent(Math.max(...Object.values(scores)))}${dubious ? ", dubious" : ""}`;
  return [
    `${verdict.replaceAll("-", " ")} (${sureness}): ${claim}`,
    ...(settled ? [] : [evidence.length > 0 ? "  The closest sentence:" : "  No page on this was found."]),
    ...evidence.flatMap(quote),
    ...correct(outcome),
    ...credit(evidence),
  ];
}

export const describe = (outcome: Outcome): string => explain(outcome).map(printable).join("\n");
