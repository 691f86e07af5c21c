import { button, byId, element } from "../../pkg/src/page/index.js";
import { changeSettings, QUALITIES, readSettings, type Settings, setAlways } from "./settings.js";

const wiki = byId<HTMLInputElement>("wiki");
const [device, quality] = [byId<HTMLSelectElement>("device"), byId<HTMLSelectElement>("quality")];

function list(id: string, items: { text: string; action: string; act: () => unknown }[]): void {
  const rows = items.map(({ text, action, act }) =>
    element(
      "li",
      {},
      element("span", {}, text),
      Object.assign(button(action, act), { ariaLabel: `${action}: ${text}` }),
    ),
  );
  byId(id).replaceChildren(...(rows.length > 0 ? rows : [element("li", { className: "note" }, "None.")]));
}

async function showLists(): Promise<void> {
  const { sites, dismissed } = await readSettings();
  list(
    "sites",
    sites.map((site) => ({ text: site, action: "Remove", act: () => setAlways(site, false) })),
  );
  const restore = ({ site, sentence }: Settings["dismissed"][number]): Promise<void> =>
    changeSettings((now) => ({
      dismissed: now.dismissed.filter((other) => other.site !== site || other.sentence !== sentence),
    }));
  list(
    "dismissed",
    dismissed.map((one) => ({ text: `${one.site}: ${one.sentence}`, action: "Restore", act: () => restore(one) })),
  );
}

byId("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  await changeSettings(
    () => ({ wiki: wiki.value.trim(), device: device.value, quality: quality.value }) as Partial<Settings>,
  );
  byId("saved").textContent = "Saved.";
});
byId("form").addEventListener("input", () => byId("saved").replaceChildren());
for (const option of [...quality.options])
  if (!QUALITIES.includes(option.value as Settings["quality"])) option.remove();
chrome.storage.local.onChanged.addListener(showLists);
void showLists();
void readSettings().then((settings) => {
  [wiki.value, device.value, quality.value] = [settings.wiki, settings.device, settings.quality];
});
