// What each of the site's forms does. Each shows its result in `output`.
import type { Checker, Stages } from "dubito";
import { byId, element, evidenceCard, factTable, Highlighter } from "dubito/page";
import { showFailure, showStatus } from "./engine.js";

type Tool = (checker: Checker, signal: AbortSignal, output: HTMLElement) => Promise<string | undefined>;

const field = (id: string): HTMLTextAreaElement => byId<HTMLTextAreaElement>(id);
const percent = (score: number): string => `${Math.min(99, Math.round(100 * score))}%`;
const scoreLine = (scores: object): string =>
  Object.entries(scores)
    .map(([name, score]) => `${name.replace(/[A-Z]/g, " $&").toLowerCase()} ${percent(score)}`)
    .join(" · ");

const article: Tool = async (checker, signal, output) => {
  const text = element("div", { className: "article" }, field("article").value);
  output.replaceChildren(text);
  const highlighter = new Highlighter(checker, {
    target: text,
    onCorrect([wrong], right) {
      (text.firstChild as Text).replaceData(wrong?.startOffset ?? 0, `${wrong ?? ""}`.length, right);
      field("article").value = text.textContent;
    },
    onChange({ progress, marked, error }) {
      const [dubious, unchecked] = [
        marked.filter(({ finding }) => finding.dubious),
        marked.filter(({ finding }) => finding.verdict === "unchecked"),
      ];
      const counts = `${dubious.length} of ${marked.length} claims dubious${unchecked.length > 0 ? `, ${unchecked.length} unchecked` : ""}`;
      if (error) showFailure(error);
      else if (progress < 1) showStatus(`Checking: ${counts}`, "busy");
      else showStatus(`Done: ${counts}.${dubious.length > 0 ? " Point at an underline, or tap it." : ""}`);
    },
  });
  signal.addEventListener("abort", () => highlighter.stop());
  return undefined;
};

function stagesOf({ pages, ranked, readings }: Stages, kept: number): HTMLElement {
  const prefixes = readings?.prefixes ?? [];
  const sentence = ({ sentence, relevance }: Stages["ranked"][number], index: number): HTMLElement => {
    const judged = prefixes[index] ? `, enough so far ${percent(prefixes[index].sufficiency)}` : "";
    const note = element("div", { className: "note" }, `${sentence.title}: relevance ${percent(relevance)}${judged}`);
    return element(
      "li",
      {},
      sentence.text,
      note,
      index + 1 === kept && element("strong", {}, "The judge stopped here."),
    );
  };
  return element(
    "details",
    { className: "stages" },
    element("summary", {}, "How it got there"),
    element("h3", {}, "Pages"),
    element("p", {}, pages.join(" · ") || "None."),
    element("h3", {}, "Sentences, as the selector ranked them"),
    element("ol", {}, ...ranked.slice(0, 8).map(sentence)),
  );
}

const verify: Tool = async (checker, signal, output) => {
  const result = await checker.verify(field("claim").value, { explain: true, signal });
  const { prefixes = [], judged, sentences = 0 } = result.stages?.readings ?? {};
  const kept = prefixes.at(-1)?.sufficiency === judged?.sufficiency ? prefixes.length : sentences;
  output.replaceChildren(
    evidenceCard(result),
    element("p", { className: "note" }, scoreLine(result.scores)),
    stagesOf(result.stages as Stages, kept),
  );
  return "Checked";
};

const extract: Tool = async (checker, signal, output) => {
  const names = field("properties")
    .value.split(",")
    .filter((name) => name.trim());
  const properties = names.length > 0 ? names.map((name) => name.trim()) : undefined;
  output.replaceChildren(factTable(await checker.extract(field("source").value, { properties, signal })));
  return "Extracted";
};

const RELATIONS = {
  entailment: "= They report the same thing",
  contradiction: "≠ They contradict each other",
  unknown: "? They neither agree nor conflict",
};

const compare: Tool = async (checker, signal, output) => {
  const { relation, scores } = await checker.compare(field("first").value, field("second").value, {
    posts: true,
    signal,
  });
  output.replaceChildren(
    element("h2", {}, RELATIONS[relation]),
    element("p", { className: "note" }, scoreLine(scores)),
  );
  return "Compared";
};

export const TOOLS: Record<string, Tool> = { article, verify, extract, compare };
