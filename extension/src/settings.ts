// What the user has chosen, in `storage.local`. docs/extension.md gives the format.
import type { CheckerOptions } from "dubito";

declare const HAS_ACCURATE_PACK: boolean;
export const QUALITIES: Settings["quality"][] = HAS_ACCURATE_PACK ? ["accurate", "fast"] : ["fast"];

export interface Settings {
  format: 1;
  /** Empty for English Wikipedia. */
  wiki: string;
  device: NonNullable<CheckerOptions["device"]>;
  quality: NonNullable<CheckerOptions["quality"]>;
  /** Hosts that are checked without being asked. */
  sites: string[];
  dismissed: { site: string; sentence: string }[];
}

export async function readSettings(): Promise<Settings> {
  const defaults: Settings = {
    format: 1,
    wiki: "",
    device: "auto",
    quality: QUALITIES[0] ?? "fast",
    sites: [],
    dismissed: [],
  };
  const settings = await chrome.storage.local.get<Settings>(defaults);
  return QUALITIES.includes(settings.quality) ? settings : { ...settings, quality: defaults.quality };
}

/** Under a lock, so that two changes at once both last. A content script would take the page's lock, so it asks the background. */
export async function changeSettings(change: (settings: Settings) => Partial<Settings>): Promise<void> {
  await navigator.locks.request("settings", async () =>
    chrome.storage.local.set({ format: 1, ...change(await readSettings()) }),
  );
}

export const originsOf = (site: string): string[] => [`http://${site}/*`, `https://${site}/*`];

/** Must run within the user's click, for the browser to ask. */
export async function setAlways(site: string, isWanted: boolean): Promise<void> {
  const origins = originsOf(site);
  const isOn = isWanted && (await chrome.permissions.request({ origins }));
  await changeSettings(({ sites }) => ({
    sites: [...sites.filter((other) => other !== site), ...(isOn ? [site] : [])],
  }));
  if (!isWanted) await chrome.permissions.remove({ origins }).catch(() => {});
}
