// Draws one message, with its author, its files and the way into its thread.

import { blocks, picture } from "./blocks.js";
import { h, tree } from "./dom.js";

function avatar(name, isBot) {
  if (isBot) return h("img", { class: "avatar", src: "static/icon.svg", alt: "" });
  const letters = [...name];
  const element = h("span", { class: "avatar", "aria-hidden": "true" }, letters[0].toUpperCase());
  const hue = letters.reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 140, 0);
  element.style.background = `hsl(${220 + hue} 45% 45%)`;
  return element;
}

function file({ id, name, title, size, mimetype, alt_txt }) {
  if (/^image\/(png|jpeg|gif)$/.test(mimetype)) {
    return h(
      "figure",
      { class: "block" },
      h("figcaption", {}, title),
      picture(id, alt_txt ?? title),
    );
  }
  const amount = size < 1000 ? `${size} bytes` : `${Math.round(size / 1000).toLocaleString()} kB`;
  return h(
    "a",
    { class: "block file", href: `files/${encodeURIComponent(id)}`, download: true },
    h("strong", {}, title || name),
    h("small", {}, `Download${title && title !== name ? ` ${name}` : ""} · ${amount}`),
  );
}

function threadLink(message, openThread) {
  const count = message.reply_count;
  const label = count ? `${count} ${count === 1 ? "reply" : "replies"}` : "Reply in thread";
  return h(
    "button",
    {
      class: "to-thread",
      "data-key": `thread ${message.ts}`,
      onclick: () => openThread(message.ts),
    },
    label,
    message.status && h("small", {}, " · working…"),
  );
}

// `openThread` is given for a message in the channel, and not for one in a thread.
export function drawMessage(message, base, openThread) {
  const surface = { ...base, place: message.channel, ts: message.ts };
  const name = base.names[message.user]?.slice(1) ?? "Slack";
  const time = new Date(message.ts * 1000).toLocaleTimeString([], {
    hour: "numeric",
    minute: "2-digit",
  });
  const classes = ["message", message.is_ephemeral && "ephemeral", message.opened && "opened"];
  return h(
    "article",
    { class: classes.filter(Boolean).join(" ") },
    avatar(name, message.bot_id),
    h(
      "div",
      {},
      h(
        "header",
        {},
        h("strong", {}, name),
        message.bot_id && h("span", { class: "tag" }, "APP"),
        h("small", {}, time, message.is_ephemeral && " · Only visible to you"),
      ),
      message.blocks
        ? blocks(message.blocks, surface)
        : message.text && h("div", { class: "block" }, tree(message.nodes)),
      message.attachments?.map((each) => blocks(each.blocks ?? [], surface)),
      message.files?.map(file),
      openThread && !message.is_ephemeral && threadLink(message, openThread),
    ),
  );
}
