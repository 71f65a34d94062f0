// Draws a `data_table` block. As in Slack, sorting and paging happen here and reach no app.

import { h, keepingFocus, tableOf } from "./dom.js";

const words = (cell) =>
  cell.text ?? cell.fallback?.text ?? cell.elements?.map(words).join("") ?? "";

export function dataTable(block, drawCell) {
  const [head, ...body] = block.rows;
  const size = block.page_size ?? 5;
  // One cell that is not a number makes Slack sort its whole column as text.
  const numeric = head.map((_, column) => body.every((row) => row[column].type === "raw_number"));
  const shown = { first: 0, column: null, direction: 1 };
  const root = h("div", { class: "data-table" });

  function sorted() {
    const { column, direction } = shown;
    if (column === null) return body;
    const compare = (a, b) =>
      numeric[column] ? a.value - b.value : words(a).localeCompare(words(b));
    return body.toSorted((a, b) => direction * compare(a[column], b[column]));
  }

  // A disabled button would lose the focus, so one that has nothing to do only says so.
  const button = (key, label, change, enabled = true) =>
    h(
      "button",
      {
        class: "local",
        "data-key": `${block.block_id} ${key}`,
        "aria-disabled": !enabled && "true",
        onclick: () => enabled && keepingFocus(() => draw(change)),
      },
      label,
    );

  function heading(cell, column) {
    const direction = shown.column === column ? shown.direction : 0;
    const order = { 1: "ascending", "-1": "descending" }[direction];
    return h(
      "th",
      { scope: "col", class: numeric[column] && "right", "aria-sort": order },
      button(column, words(cell), { column, direction: -direction || 1, first: 0 }),
    );
  }

  function bodyCell(cell, column) {
    const names = column === (block.row_header_column_index ?? 0);
    const attributes = { scope: names && "row", class: numeric[column] && "right" };
    return h(names ? "th" : "td", attributes, drawCell(cell));
  }

  function draw(change) {
    const { first } = Object.assign(shown, change);
    const page = sorted().slice(first, first + size);
    const last = first + page.length;
    const left = root.querySelector(".table")?.scrollLeft ?? 0;
    const rows = page.map((row) => row.map(bodyCell));
    const table = tableOf(head.map(heading), rows, { "aria-label": block.caption });
    const pager = h(
      "div",
      { class: "pager" },
      button("previous", "Previous", { first: first - size }, first > 0),
      button("next", "Next", { first: last }, last < body.length),
      h("small", {}, `${first + 1}–${last} of ${body.length}`),
    );
    const caption = h("strong", {}, block.caption);
    root.replaceChildren(caption, table, ...(body.length > size ? [pager] : []));
    table.scrollLeft = left;
  }

  draw({});
  return root;
}
