// What a quotation from Wikipedia has to carry.

export const LICENCE = { name: "CC BY-SA 4.0", url: "https://creativecommons.org/licenses/by-sa/4.0/" };

export const isWikipedia = ({ url }: { url?: string }): boolean =>
  /^https:\/\/[\w.-]+\.wikipedia\.org\//.test(url ?? "");
