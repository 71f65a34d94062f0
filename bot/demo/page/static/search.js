// A select that is searched by typing, and whose options can come from the app.

import { chip, h, text } from "./dom.js";

export const optionsOf = (holder) =>
  (holder.option_groups ?? [holder]).flatMap((group) => group.options ?? []);

export function search({ element, common: { required, ...common }, send, chosen, surface, ids }) {
  const many = element.type.startsWith("multi_");
  const list = h("div", {
    role: "listbox",
    id: `list-${common["data-key"]}`,
    "aria-label": "Matches",
    tabindex: -1,
    hidden: true,
  });
  const chips = h("div", { class: "chips" });
  let offered = [];
  let active = 0;
  let asking = 0;

  function show(options, note) {
    offered = options;
    list.hidden = !note && !options.length;
    field.ariaExpanded = String(!list.hidden);
    list.replaceChildren(
      ...options.map((option, place) =>
        h(
          "div",
          { role: "option", id: `${list.id}-${place}`, onclick: () => pick(option) },
          text(option.text),
          option.description && h("small", {}, text(option.description)),
        ),
      ),
    );
    if (note && !options.length) list.append(h("small", {}, note));
    list.scrollIntoView({ block: "nearest" });
    point(0);
  }

  function point(place) {
    active = (place + offered.length) % offered.length;
    offered.forEach((_, each) => (list.children[each].ariaSelected = String(each === active)));
    field.setAttribute("aria-activedescendant", offered.length ? list.children[active].id : "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    asking += 1;
    show([]);
  }

  async function look() {
    const turn = ++asking;
    const least = element.min_query_length ?? 3;
    let found = optionsOf(element).filter((option) =>
      option.text.text.toLowerCase().includes(field.value.toLowerCase()),
    );
    if (element.type.includes("external")) {
      if (field.value.length < least) return show([], `Type ${least} or more characters.`);
      found = optionsOf((await surface.act("options", { ...ids, value: field.value })) ?? {});
    }
    if (turn === asking)
      show(
        found.filter((option) => !chosen.some((each) => each.value === option.value)),
        "Nothing matches.",
      );
  }

  function drawChips() {
    field.setCustomValidity(required && !chosen.length ? "Choose from the list." : "");
    const remove = (option) => keep(chosen.filter((each) => each !== option));
    chips.replaceChildren(
      ...chosen.map((option) => chip(option.text.text, text(option.text), () => remove(option))),
    );
  }

  function keep(options) {
    chosen = options;
    drawChips();
    field.focus();
    send(chosen.map((option) => option.value));
  }

  function pick(option) {
    field.value = "";
    close();
    keep(many ? [...chosen, option] : [option]);
  }

  function onkeydown(event) {
    const keys = list.hidden
      ? { ArrowDown: look }
      : {
          ArrowDown: () => point(active + 1),
          ArrowUp: () => point(active - 1),
          Enter: () => offered.length && pick(offered[active]),
          Escape: close,
        };
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  }

  const field = h("input", {
    ...common,
    role: "combobox",
    autocomplete: "off",
    "aria-controls": list.id,
    "aria-expanded": "false",
    placeholder: element.placeholder?.nodes[0] ?? "Search",
    oninput: look,
    onclick: look,
    onblur: close,
    onkeydown,
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The field keeps the focus.
  drawChips();
  return h("div", { class: "search" }, chips, field, list);
}
