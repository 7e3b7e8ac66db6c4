// Draws a pair, and the parts of the page that every question has.

import { renderImages, renderText } from "./items.js";

export const byId = (id) => document.getElementById(id);

// Images are requested as soon as their pair arrives, so that they are loaded by the time it is shown.
const imagesByItem = new WeakMap();

export function loadImages(item) {
  if (!imagesByItem.has(item)) {
    imagesByItem.set(item, renderImages(item));
  }
  return imagesByItem.get(item);
}

// An item that is already on screen keeps its side, and its scroll position, so that it need not be read again.
export function showPair(pair) {
  const left = byId("left");
  const right = byId("right");
  const swap = left.dataset.item === String(pair.b.key) || right.dataset.item === String(pair.a.key);
  const [leftItem, rightItem] = swap ? [pair.b, pair.a] : [pair.a, pair.b];
  fillCard(left, leftItem, rightItem);
  fillCard(right, rightItem, leftItem);
  document.body.dataset.view = "pair";
}

function fillCard(card, item, reference) {
  card.replaceChildren(...loadImages(item), ...renderText(item, reference));
  if (card.dataset.item === String(item.key)) {
    return;
  }
  card.dataset.item = item.key;
  card.scrollTop = 0;
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) {
    card.animate({ opacity: [0.3, 1] }, 150);
  }
}

export function showNotice(view, title, text) {
  byId("notice-title").textContent = title;
  byId("notice-text").textContent = text;
  document.body.dataset.view = view;
}

export function showStatus(kind, text) {
  byId("status").className = kind;
  byId("status").textContent = text;
}

export function enable(id, enabled) {
  byId(id).setAttribute("aria-disabled", String(!enabled));
}

export function showRun({ run, question }) {
  document.title = `${run} · akin`;
  byId("run").textContent = run;
  byId("question").textContent = question;
}

// secondsEach is the time between two answers of the whole team, or 0 if it is not known yet.
export function showProgress({ answered, left }, mine, secondsEach) {
  byId("answered").textContent = `${answered.toLocaleString()} answered, ${mine.toLocaleString()} by you`;
  byId("bar").value = left > 0 ? answered / (answered + left) : 0;
  let remaining = left > 0 ? `about ${Number(left.toPrecision(2)).toLocaleString()} to go` : "estimating…";
  if (left > 0 && secondsEach > 0) {
    const minutes = Math.ceil((left * secondsEach) / 60);
    remaining += minutes < 90 ? ` · ${minutes} min` : ` · ${Math.round(minutes / 60)} h`;
  }
  byId("remaining").textContent = remaining;
}
