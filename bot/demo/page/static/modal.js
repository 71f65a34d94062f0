// Shows the app's modal in a dialog, and submits or closes it.

import { blocks } from "./blocks.js";
import { byId, h, keepingFocus, text } from "./dom.js";

const dialog = byId("modal");
let shown;
let surface;

// The server decides when a modal closes, since closing one can uncover another.
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  surface.act("close");
});

async function submit(event) {
  event.preventDefault();
  const form = event.currentTarget;
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const errors = (await surface.act("submit"))?.errors ?? {};
  form.ariaBusy = null;
  for (const line of form.querySelectorAll(".error"))
    line.textContent = errors[line.dataset.block] ?? "";
  form
    .querySelector(".error:not(:empty)")
    ?.parentElement.querySelector("input, select, textarea")
    ?.focus();
}

export function showModal(view, base) {
  if (!view) {
    shown = null;
    return dialog.close();
  }
  if (view.hash === shown && dialog.open) return;
  shown = view.hash;
  surface = { ...base, place: "modal", values: view.state.values };
  const close = h(
    "button",
    { type: "button", onclick: () => surface.act("close") },
    text(view.close) ?? "Close",
  );
  keepingFocus(() =>
    dialog.replaceChildren(
      h(
        "form",
        { onsubmit: submit },
        h("header", {}, h("h2", { id: "modal-title" }, text(view.title))),
        h("div", { class: "scroll" }, blocks(view.blocks, surface)),
        h("footer", {}, close, view.submit && h("button", { class: "primary" }, text(view.submit))),
      ),
    ),
  );
  if (!dialog.open) dialog.showModal();
}
