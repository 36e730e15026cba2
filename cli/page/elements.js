// Making elements. Every string becomes a text node or an attribute, so no name is ever read as markup.

/** From the worst to the best. A target does not meet the operators of a subgraph that it would never run. */
const VERDICTS = {
  no: { mark: "✕", word: "no" },
  unknown: { mark: "?", word: "unknown" },
  yes: { mark: "✓", word: "yes" },
  unmet: { mark: "–", word: "not reached" },
};

const byId = (id) => document.getElementById(id);

/** Replaces the children. They may be nested in arrays, and those that are false or empty are left out. */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity).filter(Boolean)) {
    parent.append(child);
  }
  return parent;
}

/** An attribute whose value is a function is a listener. */
function assign(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    typeof value === "function" ? node.addEventListener(name, value) : node.setAttribute(name, value);
  }
  return node;
}

const html = (tag, attributes, ...children) => fill(assign(document.createElement(tag), attributes), children);

const svg = (tag, attributes, ...children) =>
  fill(assign(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

const badge = (verdict) =>
  html("span", { class: `badge ${verdict}` }, `${VERDICTS[verdict].mark} ${VERDICTS[verdict].word}`);

const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
