// Draws the state.
import { createCard, createSuggestion } from "./cards.js";
import { createElement, getElement, setOptionalText } from "./dom.js";
import { formatCount, formatNumber } from "./format.js";
import { loadState, pageSize, state } from "./state.js";

/** The JSON from which each child of a list was built. */
const sourceByElement = new WeakMap();

/** Updates the children of a list. Those whose data is unchanged stay, with their scroll position and images. */
function renderList(id, values, create) {
  const list = getElement(id);
  const unused = new Map([...list.children].map((child) => [sourceByElement.get(child), child]));
  const children = values.map((value) => {
    const source = JSON.stringify(value);
    const child = unused.get(source) ?? create(value);
    unused.delete(source);
    sourceByElement.set(child, source);
    return child;
  });
  for (const child of unused.values()) child.remove();
  children.forEach((child, index) => {
    if (list.children[index] !== child) list.insertBefore(child, list.children[index] ?? null);
  });
}

const findByKey = (key) => key && document.querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);

function renderCards() {
  const focused = document.activeElement;
  const cardIndex = [...getElement("cards").children].indexOf(focused.closest(".card"));
  const cardKey = focused.closest(".card")?.dataset.key;
  const scrollPositions = [...document.querySelectorAll(".members")]
    .map((list) => [list.parentElement.dataset.key, list.scrollTop]).filter(([, scrollTop]) => scrollTop > 0);
  renderList("suggestion-list", state.view.suggestions, createSuggestion);
  renderList("cards", state.view.cards, createCard);
  for (const [key, scrollTop] of scrollPositions) findByKey(key)?.querySelector(".members").scrollTo(0, scrollTop);
  if (document.activeElement !== focused) {
    const target = findByKey(focused.dataset.key) || findByKey(cardKey) || getElement("cards").children[cardIndex];
    target?.focus({ preventScroll: true });
  }
}

function formatSummary({ itemCount, clusterCount, acceptedCount, expectedWrong }) {
  const sentences = [`${formatCount(itemCount, "item")} in ${formatCount(clusterCount, "cluster")}.`];
  const wrongCount = Math.round(expectedWrong ?? 0);
  if (wrongCount > 0) sentences.push(`About ${formatCount(wrongCount, "item")} may be misplaced.`);
  if (acceptedCount > 0) sentences.push(`${formatCount(acceptedCount, "cluster")} accepted.`);
  return sentences.join(" ");
}

function getNotice({ hasResult, isRunning, cards }) {
  if (!hasResult) return isRunning ? "The clusters are being worked out." : "This run has no clusters yet.";
  if (state.focusedIDs) {
    const button = createElement("button", { className: "link", dataset: { action: "showAll" } }, "Show all clusters");
    return createElement("span", {}, "These are the clusters of one suggestion. ", button);
  }
  if (state.query && cards.length === 0) return "Nothing matches the search.";
  return isRunning ? "akin is still working, so the clusters may change. Your changes will be kept." : "";
}

function renderPager() {
  const [start, total] = [state.pageIndex * pageSize, state.visibleIDs.length];
  const end = Math.min(start + pageSize, total);
  getElement("pager").hidden = total <= pageSize || Boolean(state.focusedIDs);
  getElement("page-range").textContent = `${formatNumber(start + 1)}–${formatNumber(end)} of ${formatNumber(total)}`;
  getElement("previous-page").disabled = start === 0;
  getElement("next-page").disabled = end === total;
}

export function renderSelection() {
  for (const checkbox of document.querySelectorAll(".member input")) {
    checkbox.checked = state.selection.has(checkbox.dataset.key);
  }
  getElement("selection").hidden = state.selection.size === 0;
  getElement("selection-count").textContent = `${formatNumber(state.selection.size)} selected`;
}

export function renderPage() {
  const { view } = state;
  document.title = `${view.name} · akin review`;
  getElement("title").textContent = `Review ${view.name}`;
  getElement("question").textContent = view.question;
  getElement("summary").textContent = view.hasResult ? formatSummary(view) : "";
  getElement("finish").hidden = !view.canFinish;
  const lastChange = state.renames.at(-1)?.editCount === view.editCount ? "Rename" : view.lastEdit;
  Object.assign(getElement("undo"), { disabled: !lastChange, title: lastChange && `Undo: ${lastChange}` });
  const notice = getNotice(view);
  getElement("notice").replaceChildren(notice);
  getElement("notice").hidden = !notice;
  getElement("suggestions").hidden = view.suggestions.length === 0 || Boolean(state.query || state.focusedIDs);
  getElement("suggestion-count").textContent = formatCount(view.suggestions.length, "suggestion");
  renderCards();
  renderPager();
  renderSelection();
}

export async function refreshPage() {
  if (await loadState()) renderPage();
}

export const showError = (message) => setOptionalText("error", message);
