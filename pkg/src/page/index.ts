// For pages: the highlighter and the evidence card that the embed, the extension and the site share.
export { type Block, findBlocks, mainContent } from "./blocks.js";
export { CARD_STYLE, evidenceCard, factTable, plainMessage } from "./card.js";
export { addStyle, button, byId, element } from "./dom.js";
export { Highlighter, type HighlightOptions, type Marked, type Status } from "./highlighter.js";
