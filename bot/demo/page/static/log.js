// A list of messages that follows what is new, unless the person has scrolled up to read.

import { sync } from "./dom.js";

const NEAR_PIXELS = 80;

export class Log {
  #where;
  #placed = 0; // Where the last scroll of ours ended.
  #awaited = false;

  constructor(element) {
    this.element = element;
    element.addEventListener(
      "click",
      ({ target }) => target.closest(".block button:not(.local)") && this.awaitReply(),
    );
  }

  // The next message is a reply to the person, so show it wherever they are.
  awaitReply() {
    this.#awaited = true;
  }

  show(where, items, draw) {
    const { element } = this;
    if (where !== this.#where) element.scrollTop = this.#placed = 0;
    this.#where = where;
    const replied = this.#awaited && items.length > element.children.length;
    const following = replied || element.scrollTop > this.#placed - NEAR_PIXELS;
    if (replied) this.#awaited = false;
    sync(element, items, draw);
    if (!following) return;
    this.#follow();
    for (const image of element.querySelectorAll("img")) image.onload = () => this.#follow();
  }

  // Goes no further than the start of the last text, so a chart does not push its answer away.
  #follow() {
    const { element } = this;
    const last = [...element.querySelectorAll(".message:not(:has(figure))")].at(-1);
    const target = Math.min(last?.offsetTop ?? 0, element.scrollHeight - element.clientHeight);
    element.scrollTop = Math.max(element.scrollTop, target);
    this.#placed = target;
  }
}
