// A message box. Each channel and thread keeps its own draft, and its text outlasts a reload.

import { chip, toast } from "./dom.js";

const MAX_FILE_BYTES = 100e6;

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(",")[1] ?? "" });
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}

export class Composer {
  #drafts = new Map(); // The files and pasted tables that wait, by place.
  #place = "";

  // `send` resolves to nothing if the message was not taken.
  constructor(form, send) {
    this.form = form;
    const { text, attach, files } = form.elements;
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit(send);
    });
    text.addEventListener("input", () => sessionStorage.setItem(this.#place, text.value));
    text.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    });
    text.addEventListener("paste", (event) => {
      const cells = event.clipboardData.getData("text/plain").trimEnd();
      const rows = cells.split("\n");
      // Tabs at the start of a line are indentation, as in pasted SQL.
      if (rows.filter((row) => /\S\t/.test(row)).length < 2) return;
      event.preventDefault();
      this.#add([{ name: `Pasted table, ${rows.length} rows`, cells }]);
    });
    attach.addEventListener("click", () => files.click());
    files.addEventListener("change", () => {
      const chosen = [...files.files];
      files.value = "";
      if (chosen.some((file) => file.size > MAX_FILE_BYTES)) toast("A file has at most 100 MB.");
      else this.#add(chosen);
    });
  }

  moveTo(place) {
    if (place === this.#place) return;
    this.#place = place;
    this.#show();
  }

  #add(items) {
    this.#drafts.set(this.#place, [...(this.#drafts.get(this.#place) ?? []), ...items]);
    this.#show();
  }

  #keep(place, text, items) {
    sessionStorage.setItem(place, text);
    this.#drafts.set(place, items);
    this.#show();
  }

  #show() {
    const { text } = this.form.elements;
    const items = this.#drafts.get(this.#place) ?? [];
    const typed = sessionStorage.getItem(this.#place) ?? "";
    if (text.value !== typed) text.value = typed;
    const chips = items.map((item) => {
      const others = items.filter((other) => other !== item);
      return chip(item.name, item.name, () => this.#keep(this.#place, text.value, others));
    });
    this.form.querySelector(".waiting").replaceChildren(...chips);
  }

  async #submit(send) {
    const { text, mention } = this.form.elements;
    const [place, typed, items] = [this.#place, text.value, this.#drafts.get(this.#place) ?? []];
    if (!typed.trim() && !items.length) return;
    this.#keep(place, "", []);
    const files = items.filter((item) => !item.cells).map(encoded);
    const tables = items.flatMap((item) => item.cells ?? []);
    const sent = await Promise.all(files).then(
      (files) => send({ text: typed, mention: mention.checked, files, tables }),
      () => toast("A file could not be opened. Attach it again."),
    );
    if (!sent) this.#keep(place, sessionStorage.getItem(place) || typed, items);
  }
}
