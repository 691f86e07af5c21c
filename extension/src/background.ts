// Turns the user's clicks into checks, and keeps the badge. It holds no state, so it may sleep at any time.
import { answer, type BackgroundMethods, type ContentMethods, type NewsMethods, sender } from "./messages.js";
import { changeSettings, originsOf, readSettings } from "./settings.js";

const MOST_DISMISSED = 2000;

async function wake(): Promise<void> {
  if (!chrome.offscreen) return;
  await navigator.locks.request("offscreen", async () => {
    if (await chrome.offscreen.hasDocument()) return;
    const justification = "Runs the models in a worker that all tabs share.";
    await chrome.offscreen.createDocument({ url: "engine.html", reasons: ["WORKERS"], justification });
  });
}

/** The panel shows it. */
const setNotice = (tab: number, notice: string): Promise<void> =>
  chrome.storage.session.set({ [`notice-${tab}`]: notice });

async function checkTab(tabId: number, what: "page" | "selection" = "page"): Promise<void> {
  try {
    await chrome.scripting.executeScript({ target: { tabId }, files: ["content.js"] });
    await setNotice(tabId, "");
    await sender<ContentMethods>(tabId)("check", what);
  } catch {
    const { url } = await chrome.tabs.get(tabId);
    const advice = "Click Dubito's toolbar button to let it read this page. The browser's own pages can never be read.";
    await setNotice(tabId, url ? "The browser does not let extensions read this page." : advice);
    await chrome.action.setBadgeText({ tabId, text: "!" });
  }
}

/** Must run within the user's click. */
function openPanel({ windowId }: chrome.tabs.Tab): void {
  const { sidebarAction } = chrome as { sidebarAction?: { open(): Promise<void> } };
  (sidebarAction?.open() ?? chrome.sidePanel.open({ windowId })).catch(() => {});
}

async function registerSites(): Promise<void> {
  await navigator.locks.request("sites", async () => {
    const matches = (await readSettings()).sites.flatMap(originsOf);
    await chrome.scripting.unregisterContentScripts();
    if (matches.length > 0)
      await chrome.scripting.registerContentScripts([{ id: "always", matches, js: ["content.js", "always.js"] }]);
  });
}

chrome.runtime.onInstalled.addListener(({ reason }) => {
  chrome.contextMenus.removeAll(() => {
    chrome.contextMenus.create({ id: "selection", title: "Check the selection with Dubito", contexts: ["selection"] });
  });
  void registerSites();
  if (reason === "install") void chrome.tabs.create({ url: "welcome.html" });
});

chrome.storage.local.onChanged.addListener((changes) => "sites" in changes && void registerSites());
chrome.tabs.onRemoved.addListener((tab) => void chrome.storage.session.remove(`notice-${tab}`));
chrome.tabs.onUpdated.addListener(
  (tab, { status }) => status === "loading" && void chrome.storage.session.remove(`notice-${tab}`),
);

chrome.action.onClicked.addListener((tab) => {
  openPanel(tab);
  if (tab.id !== undefined) void checkTab(tab.id);
});

chrome.contextMenus.onClicked.addListener(({ editable, frameId }, tab) => {
  if (tab?.id === undefined) return;
  openPanel(tab);
  if (editable) void setNotice(tab.id, "Dubito never reads form fields.");
  else if (frameId) void setNotice(tab.id, "Dubito does not read frames. Open the frame in a tab of its own.");
  else void checkTab(tab.id, "selection");
});

answer<BackgroundMethods & NewsMethods>({
  wake,
  settings: readSettings,
  checkTab: (tab) => checkTab(tab),
  dismiss: (dismissal) =>
    changeSettings(({ dismissed }) => ({ dismissed: [...dismissed, dismissal].slice(-MOST_DISMISSED) })),
  async news({ status }, { tab }) {
    const dubious = status?.marked.filter(({ finding }) => finding.dubious).length ?? 0;
    const text = !status ? "" : dubious > 0 ? `${dubious}` : status.error ? "!" : status.progress < 1 ? "…" : "0";
    await chrome.action.setBadgeText({ tabId: tab?.id, text });
    await chrome.action.setBadgeBackgroundColor({ tabId: tab?.id, color: dubious > 0 ? "#b9291b" : "#5b6270" });
  },
});
