// Draws Block Kit. `surface` has the workspace's names, and takes what people do with controls.

import { chart } from "./chart.js";
import { control } from "./controls.js";
import { dataTable } from "./data-table.js";
import { h, link, tableOf, text, tree } from "./dom.js";

const STYLES = { bold: "strong", italic: "em", strike: "s", code: "code" };

function inline(element, surface) {
  const id = element.user_id ?? element.channel_id ?? element.usergroup_id ?? element.range;
  let node = element.nodes?.[0] ?? element.text ?? element.fallback;
  if (id) node = h("mark", {}, surface.names[id] ?? `@${id}`);
  if (element.type === "link") node = link(element.url, element.text ?? element.url);
  for (const [style, tag] of Object.entries(STYLES))
    if (element.style?.[style]) node = h(tag, {}, node);
  return node;
}

function richText(block, surface) {
  const inside = (part) => part.elements.map((element) => inline(element, surface));
  return block.elements.map((part) => {
    if (part.type !== "rich_text_list") {
      const tag = { rich_text_preformatted: "pre", rich_text_quote: "blockquote" }[part.type];
      return h(tag ?? "div", {}, inside(part));
    }
    const items = part.elements.map((item) => h("li", {}, inside(item)));
    const list = h(
      part.style === "ordered" ? "ol" : "ul",
      { start: (part.offset ?? 0) + 1 },
      items,
    );
    list.style.marginLeft = `${1.5 * (part.indent ?? 0)}em`;
    return list;
  });
}

function table(block, surface) {
  const [head, ...body] = block.rows.map((cells, row) =>
    cells.map((cell, column) => {
      const settings = block.column_settings?.[column];
      const classes = `${settings?.align ?? "left"} ${settings?.is_wrapped ? "wrapped" : ""}`;
      const content = cell.type === "raw_text" ? cell.text : richText(cell, surface);
      return h(row === 0 ? "th" : "td", { class: classes }, content);
    }),
  );
  return tableOf(head, body);
}

export function picture(id, alt) {
  const href = `files/${encodeURIComponent(id)}`;
  return h("a", { href, target: "_blank", class: "picture" }, h("img", { src: href, alt }));
}

// The page fetches nothing from elsewhere.
const image = (element) =>
  element.slack_file
    ? picture(element.slack_file.id, element.alt_text)
    : h("em", {}, `[${element.alt_text}]`);

function input(block, surface) {
  return [
    h(
      "div",
      { class: "label" },
      text(block.label),
      block.optional && h("small", {}, " (optional)"),
    ),
    control(block, block.element, surface),
    block.hint && h("small", {}, text(block.hint)),
    h("p", { class: "error", role: "alert", "data-block": block.block_id }),
  ];
}

const BLOCKS = {
  section: (block, surface) => [
    h(
      "div",
      {},
      text(block.text),
      block.fields &&
        h(
          "div",
          { class: "fields" },
          block.fields.map((field) => h("div", {}, text(field))),
        ),
    ),
    block.accessory &&
      (block.accessory.type === "image"
        ? image(block.accessory)
        : control(block, block.accessory, surface)),
  ],
  header: (block) => h("h3", {}, text(block.text)),
  context: (block) =>
    block.elements.map((element) =>
      h("div", {}, element.type === "image" ? image(element) : text(element)),
    ),
  actions: (block, surface) => block.elements.map((element) => control(block, element, surface)),
  divider: () => h("hr"),
  markdown: (block) => tree(block.nodes),
  rich_text: richText,
  image: (block) => [block.title && h("small", {}, text(block.title)), image(block)],
  table,
  data_table: (block, surface) =>
    dataTable(block, (cell) => {
      if (cell.type === "action_cell") return control(block, cell.element, surface);
      return cell.text ?? richText(cell, surface);
    }),
  data_visualization: chart,
  input,
};

export const blocks = (list, surface) =>
  list.map((block) =>
    h("div", { class: `block ${block.type}-block` }, BLOCKS[block.type](block, surface)),
  );
