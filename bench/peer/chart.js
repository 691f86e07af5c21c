// Draws the benchmark's results as bars. The colours are of middling lightness, to suit any background.
import { CONTENDERS } from "./page/contenders.js";
import { mean } from "./page/measure.js";

const [LABELS, PANEL, LONGEST_BAR, ROW, TOP] = [180, 200, 125, 24, 28];
const COLOURS = { text: "#797979", dubito: "#2f81d6", peer: "#c27a2c" };

const megabytes = (bytes) => [bytes / 1e6, "MB"];

/** `sets` has the rows of `claims` and of `start`. */
export function chartOf({ claims, start }) {
  const rows = claims
    .map((row, index) => ({ ...row, ...start[index] }))
    .filter(({ id }) => !CONTENDERS[id].hasOnlyLeads);
  const panels = {
    "Time for a claim": ({ times }) => [mean(times), "ms"],
    Download: ({ downloadBytes }) => megabytes(downloadBytes),
    ...(rows[0].peakBytes
      ? { "Peak memory of the tab": ({ peakBytes }) => megabytes(peakBytes) }
      : { "Wasm memory": ({ wasmBytes }) => megabytes(wasmBytes) }),
  };
  const text = (x, row, words, more = "") => `<text x="${x}" y="${TOP + row * ROW + 12}"${more}>${words}</text>`;
  const panel = ([title, amountOf], column) => {
    const [x, amounts] = [LABELS + column * PANEL, rows.map(amountOf)];
    const most = Math.max(...amounts.map(([amount]) => amount));
    const bar = ([amount, unit], row) => {
      const width = Math.ceil((LONGEST_BAR * amount) / most);
      const fill = CONTENDERS[rows[row].id].isPeer ? COLOURS.peer : COLOURS.dubito;
      const label = text(x + width + 6, row, `${Math.round(amount).toLocaleString("en")} ${unit}`);
      return `<rect x="${x}" y="${TOP + row * ROW}" width="${width}" height="15" fill="${fill}"/>${label}`;
    };
    return [text(x, -1, title, ' font-weight="bold"'), ...amounts.map(bar)];
  };
  const [width, height] = [LABELS + 3 * PANEL, TOP + rows.length * ROW];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`,
    `  role="img" font-family="system-ui, sans-serif" font-size="13" fill="${COLOURS.text}">`,
    "<title>Time, download and memory of Dubito and its peer. Less is better.</title>",
    ...rows.map(({ name }, row) => text(LABELS - 10, row, name, ' text-anchor="end"')),
    ...Object.entries(panels).flatMap(panel),
    "</svg>\n",
  ].join("\n");
}
