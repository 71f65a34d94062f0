// Everything is built from elements and text nodes, so no text can become markup.

export const byId = (id) => document.getElementById(id);

// These make elements. Falsy attributes and children are left out; `true` gives an empty attribute.
export const h = (tag, ...rest) => fill(document.createElement(tag), ...rest);
export const svg = (tag, ...rest) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

function fill(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function link(href, ...children) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return h("span", {}, children);
  return h("a", { href, target: "_blank", rel: "noopener noreferrer" }, children);
}

// Draws a tree that the server made from mrkdwn or Markdown.
export function tree(nodes) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    if (node.tag === "a") return link(node.href, tree(node.children));
    const element = h(node.tag, { start: node.start }, tree(node.children));
    return node.tag === "table" ? scrolling(element) : element;
  });
}

export const text = (object) => object && tree(object.nodes ?? [object.text]);

const scrolling = (table) =>
  h("div", { class: "table", tabindex: 0, role: "group", "aria-label": "Table" }, table);

// `head` is the header's cells, and `rows` the cells of each other row.
export function tableOf(head, rows, attributes = {}) {
  const row = (cells) => h("tr", {}, cells);
  return scrolling(
    h("table", attributes, h("thead", {}, row(head)), h("tbody", {}, rows.map(row))),
  );
}

// Something that was picked or attached. A click removes it.
export const chip = (name, label, onclick) =>
  h("button", { type: "button", "aria-label": `Remove ${name}`, onclick }, label, " ✕");

// Runs `change`, and returns the focus to the same control if that was redrawn.
export function keepingFocus(change) {
  const before = document.activeElement;
  const area = before.closest("[id]:not([data-key])");
  change();
  if (before.isConnected || !area) return;
  const again = [...area.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === before.dataset.key,
  );
  (again ?? area).focus({ preventScroll: true });
}

const drawn = new WeakMap();

// Shows `items` in `parent`, redrawing only those that changed.
export function sync(parent, items, draw) {
  const old = new Map([...parent.children].map((child) => [drawn.get(child), child]));
  const wanted = items.map((item) => {
    const signature = JSON.stringify(item);
    const element = old.get(signature) ?? draw(item);
    old.delete(signature);
    drawn.set(element, signature);
    return element;
  });
  keepingFocus(() => {
    for (const child of [...parent.children]) if (!wanted.includes(child)) child.remove();
    wanted.forEach((element, place) => {
      if (parent.children[place] !== element)
        parent.insertBefore(element, parent.children[place] ?? null);
    });
  });
}

export function setText(element, value) {
  if (element.textContent !== value) element.textContent = value;
}

let hiding;

export function toast(message) {
  const element = byId("toast");
  element.textContent = message;
  element.togglePopover(false); // Showing it afresh puts it above an open dialog.
  element.showPopover();
  clearTimeout(hiding);
  hiding = setTimeout(() => element.togglePopover(false), 7000);
}
