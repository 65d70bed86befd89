// Makes elements. Every string becomes a text node, never markup.

const SVG_TAGS = new Set(["svg", "line", "rect", "circle"]);

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Leaves text that is already right alone, so that a selection in it survives and nothing is announced twice.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Keeps a right-to-left text from reordering what stands beside it.
export const isolated = (text) => element("bdi", {}, text);

export function sentence(text) {
  const capitalised = text.charAt(0).toUpperCase() + text.slice(1);
  return /[.?]$/.test(text) ? capitalised : `${capitalised}.`;
}

export const noteItems = (notes) => notes.map((note) => element("li", {}, sentence(note)));
