// Block Kit's interactive elements, as the browser's own controls where it has one.

import { byId, h, text } from "./dom.js";
import { optionsOf, search } from "./search.js";

function confirmed(question) {
  if (!question) return true;
  const dialog = byId("confirm");
  const { promise, resolve } = Promise.withResolvers();
  const answer = (agreed, label, style) => {
    const onclick = () => {
      dialog.close();
      resolve(agreed); // Not at the "close" event, which can come after the next action.
    };
    return h("button", { class: style, onclick }, text(label));
  };
  dialog.replaceChildren(
    h("header", {}, h("h2", { id: "confirm-title" }, text(question.title))),
    h("div", { class: "scroll block" }, text(question.text)),
    h(
      "footer",
      {},
      answer(false, question.deny),
      answer(true, question.confirm, question.style ?? "primary"),
    ),
  );
  dialog.oncancel = () => resolve(false);
  dialog.showModal();
  return promise;
}

function button({ element, common, send }) {
  const onclick = async ({ currentTarget }) => {
    if (currentTarget.ariaBusy) return;
    if (/^https?:/.test(element.url)) window.open(element.url, "_blank", "noopener,noreferrer");
    currentTarget.ariaBusy = "true";
    await send(element.value, "click");
    currentTarget.ariaBusy = null;
  };
  const attributes = { "data-key": common["data-key"], "aria-label": element.accessibility_label };
  return h(
    "button",
    { ...attributes, type: "button", class: element.style, onclick },
    text(element.text),
  );
}

function select({ element, common, send, chosen, surface }) {
  const channels = surface.channels.map(({ id }) => ({
    value: id,
    text: { text: surface.names[id] ?? "Direct message" },
  }));
  const options = element.type === "conversations_select" ? channels : optionsOf(element);
  const overflow = element.type === "overflow";
  const onchange = ({ target }) => {
    send(target.value);
    if (overflow) target.value = "";
  };
  return h(
    "select",
    { ...common, class: element.type, onchange },
    h(
      "option",
      { value: true, hidden: overflow || common.required },
      overflow ? "More" : (text(element.placeholder) ?? "Choose"),
    ),
    options.map((option) =>
      h(
        "option",
        { value: option.value, selected: chosen.some((each) => each.value === option.value) },
        text(option.text),
      ),
    ),
  );
}

function choices({ element, common: { required, ...common }, send, chosen }) {
  const radio = element.type === "radio_buttons";
  const onchange = ({ currentTarget }) =>
    send([...currentTarget.querySelectorAll(":checked")].map((box) => box.value));
  const name = common["data-key"];
  return h(
    "div",
    { ...common, role: radio ? "radiogroup" : "group", class: "choices", onchange },
    element.options.map(({ value, text: label, description }) =>
      h(
        "label",
        {},
        h("input", {
          type: radio ? "radio" : "checkbox",
          name,
          value,
          "data-key": `${name} ${value}`,
          required: radio && required,
          checked: chosen.some((each) => each.value === value),
        }),
        h("span", {}, text(label), description && h("small", {}, text(description))),
      ),
    ),
  );
}

function typed({ element, common, send, chosen }) {
  const onchange = ({ target }) => target.validity.tooShort || send(target.value);
  const limits = {
    minlength: element.min_length,
    maxlength: element.max_length ?? 3000,
    placeholder: element.placeholder?.nodes[0],
  };
  const attributes = element.type === "timepicker" ? { type: "time" } : limits;
  const field = h(element.multiline ? "textarea" : "input", { ...common, ...attributes, onchange });
  field.value = chosen[0]?.value ?? "";
  return [field, element.timezone && h("small", {}, `Time zone: ${element.timezone}`)];
}

const CONTROLS = {
  button,
  overflow: select,
  static_select: select,
  conversations_select: select,
  radio_buttons: choices,
  checkboxes: choices,
  plain_text_input: typed,
  timepicker: typed,
  external_select: search,
  multi_external_select: search,
  multi_static_select: search,
};

export function control(block, element, surface) {
  const ids = { block_id: block.block_id, action_id: element.action_id };
  const entry = surface.values?.[block.block_id]?.[element.action_id];
  const held = entry
    ? Object.entries(entry).find(([key]) => key !== "type")[1]
    : (element.initial_options ?? element.initial_option);
  const chosen = [held ?? []]
    .flat()
    .map((each) => (typeof each === "string" ? { value: each } : each));
  const isInput = block.type === "input";
  const common = {
    "data-key": encodeURIComponent(`${block.block_id} ${element.action_id}`),
    "aria-label": block.label?.nodes[0] ?? element.placeholder?.nodes[0] ?? "More",
    required: isInput && !block.optional,
  };
  const usual = surface.place === "modal" && element.type !== "overflow" ? "choose" : "click";
  const send = async (value, action = usual) =>
    (!element.confirm || (await confirmed(element.confirm))) &&
    surface.act(action, { ...ids, value, place: surface.place, ts: surface.ts });
  return CONTROLS[element.type]({ element, common, send, chosen, surface, ids });
}
