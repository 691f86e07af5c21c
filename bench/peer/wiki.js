// The benchmark wiki's replies, recorded. The wiki is started only for a request that is new.
import { startWiki } from "../../tests/support/wiki.js";
import { readData } from "../setup.js";
import { hashOf, lazy, memo } from "./memo.js";

export function recordedWiki() {
  const pages = lazy(() => readData("wiki-pages"));
  const version = lazy(() => hashOf(pages()));
  const remember = memo("replies");
  let starting;

  /** `query` starts with "?". */
  const reply = (query) =>
    remember([version(), query], async () => {
      starting ??= startWiki("benchmark-wiki", pages());
      const response = await fetch((await starting).api + query);
      if (!response.ok) throw new Error(`The wiki answered ${query} with HTTP ${response.status}.`);
      return response.text();
    });

  async function lead(title) {
    const query = { action: "query", prop: "extracts", exintro: 1, explaintext: 1, format: "json", formatversion: 2 };
    const { pages } = JSON.parse(await reply(`?${new URLSearchParams({ ...query, titles: title })}`)).query;
    return { title, text: pages[0].extract };
  }

  return { version, reply, lead, stop: async () => (await starting)?.stop() };
}
