// The side panel. It follows the active tab, or shows the one that `?tab=` names.
import { addStyle, button, byId, CARD_STYLE, element, factTable, plainMessage } from "../../pkg/src/page/index.js";
import { engine } from "./client.js";
import { answer, askBackground, type ContentMethods, type NewsMethods, type PageState, sender } from "./messages.js";
import { details, GROUPS, report } from "./report.js";
import { readSettings, setAlways } from "./settings.js";

const [always, progress, extra] = [
  byId<HTMLInputElement>("always"),
  byId<HTMLProgressElement>("progress"),
  byId("extra"),
];
const lists = Object.entries(GROUPS).map(([name, holds], index) => {
  const [summary, items] = [element("summary", {}), element("ul", { className: "findings" })];
  return { name, holds, summary, items, box: element("details", { open: index === 0 }, summary, items) };
});
let tab = 0;
let state: PageState | undefined;
let task = new AbortController();

const page = (): ReturnType<typeof sender<ContentMethods>> => sender<ContentMethods>(tab);

function summarize(): string {
  const { status } = state ?? {};
  if (!status) return "Dubito reads this page only when you ask.";
  if (status.error) return plainMessage(status.error);
  if (status.progress < 1)
    return status.marked.length === 0 ? "Starting…" : `Checking: ${Math.floor(100 * status.progress)}%`;
  const dubious = status.marked.filter(({ finding }) => finding.dubious).length;
  return status.marked.length === 0
    ? "No claims were found here."
    : `Done: ${dubious} of ${status.marked.length} dubious.`;
}

async function render(): Promise<void> {
  const key = `notice-${tab}`;
  const [{ [key]: notice }, { sites }] = await Promise.all([
    chrome.storage.session.get<Record<string, string>>(key),
    readSettings(),
  ]);
  const { status, site } = state ?? {};
  byId("status-text").textContent = notice || summarize();
  Object.assign(progress, {
    hidden: !status || status.progress === 1 || Boolean(status.error),
    value: status?.progress ?? 0,
  });
  Object.assign(always, { disabled: !site, checked: sites.includes(site ?? "") });
  for (const id of ["clear", "export"]) byId<HTMLButtonElement>(id).disabled = !status;
  for (const id of ["facts", "conflicts"]) byId<HTMLButtonElement>(id).disabled = !state;
  const all = status?.marked ?? [];
  for (const { name, holds, summary, items, box } of lists) {
    const own = all.filter(holds);
    box.hidden = own.length === 0;
    summary.textContent = `${name} (${own.length})`;
    // Items that are there already stay, and keep the focus.
    const old = new Map([...items.children].map((item) => [(item as HTMLElement).dataset.key, item as HTMLElement]));
    for (const [place, marked] of own.entries()) {
      const key = `${marked.sentence}\0${marked.finding.claim}`;
      const reveal = (): void => void page()("reveal", Number(item.dataset.index));
      const item: HTMLElement = old.get(key) ?? element("li", {}, button(marked.sentence, reveal), details(marked));
      old.delete(key);
      Object.assign(item.dataset, { key, index: all.indexOf(marked) });
      if (items.children[place] !== item) items.insertBefore(item, items.children[place] ?? null);
    }
    while (items.children.length > own.length) items.lastElementChild?.remove();
  }
}

async function follow(): Promise<void> {
  const [active] = await chrome.tabs.query({ active: true, currentWindow: true });
  const [before, shown] = [state?.url, Number(new URLSearchParams(location.search).get("tab") ?? active?.id)];
  tab = shown;
  const found = await page()("state").catch(() => undefined);
  if (tab !== shown) return;
  state = found;
  if (state?.url !== before) {
    task.abort();
    extra.replaceChildren();
  }
  await render();
}

/** Shows what `work` makes, in place of the last such thing. */
async function showExtra(title: string, work: (signal: AbortSignal) => Promise<HTMLElement>): Promise<void> {
  task.abort();
  task = new AbortController();
  const { signal } = task;
  extra.replaceChildren(element("h2", {}, title), element("p", {}, "Reading…"));
  const made = await work(signal).catch((error: Error) => element("p", {}, plainMessage(error)));
  if (!signal.aborted) extra.lastElementChild?.replaceWith(made);
}

async function conflicts(signal: AbortSignal): Promise<HTMLElement> {
  const posts = await page()("posts");
  if (posts.length < 2) return element("p", {}, "Select two or more posts on the page first.");
  const found = await (await engine()).call("conflicts", posts, signal);
  if (found.length === 0) return element("p", {}, `No conflicts among ${posts.length} posts.`);
  const pair = ({ posts }: (typeof found)[number]): HTMLElement =>
    element("li", {}, ...posts.map((post) => element("blockquote", {}, post)));
  return element("ul", { className: "findings" }, ...found.map(pair));
}

const ACTIONS: Record<string, () => unknown> = {
  check: () => askBackground("checkTab", tab),
  clear: () => page()("clear"),
  facts: () =>
    showExtra("Facts", async (signal) =>
      factTable(await (await engine()).call("extract", await page()("text"), signal)),
    ),
  conflicts: () => showExtra("Conflicting posts", conflicts),
  export: () =>
    state && element("a", { href: URL.createObjectURL(report(state)), download: "dubito-report.html" }).click(),
  options: () => chrome.runtime.openOptionsPage(),
};

addStyle(document, CARD_STYLE);
byId("lists").append(...lists.map(({ box }) => box));
for (const [id, act] of Object.entries(ACTIONS)) byId(id).addEventListener("click", act);
always.addEventListener("change", () => state && setAlways(state.site, always.checked).then(render));
answer<NewsMethods>({
  news(news, from) {
    if (from.tab?.id !== tab) return;
    state = news;
    return render();
  },
});
chrome.tabs.onActivated.addListener(follow);
chrome.tabs.onUpdated.addListener((id) => id === tab && void follow());
chrome.storage.onChanged.addListener(render);
void follow();
