// Builds elements. Strings only ever become text nodes.

export const byId = <T extends HTMLElement = HTMLElement>(id: string): T => document.getElementById(id) as T;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string | false | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== false && child !== undefined));
  return node;
}

export function button(label: string, onClick: () => void): HTMLButtonElement {
  const node = element("button", { type: "button" }, label);
  node.addEventListener("click", onClick);
  return node;
}

/** Only a web address becomes a link: the caller's own pages may have any `url`. */
export const link = (href: string | undefined, text: string): Node | string =>
  href && /^https?:\/\//i.test(href) ? element("a", { href, target: "_blank", rel: "noreferrer" }, text) : text;

const styled = new WeakMap<Document | ShadowRoot, Set<string>>();

/** Once for each root. A constructed sheet adds no node, and a page's CSP does not forbid it. */
export function addStyle(root: Document | ShadowRoot, css: string): void {
  const added = styled.get(root) ?? new Set();
  if (added.has(css)) return;
  styled.set(root, added.add(css));
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  // A content script in Firefox reaches the list only through the page's own view of the root.
  const own = (root as { wrappedJSObject?: typeof root }).wrappedJSObject ?? root;
  own.adoptedStyleSheets.push(sheet);
}
