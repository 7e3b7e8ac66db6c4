// Draws a Draft. Each control has data attributes that say what it does.

import { NEW, NONE, UNSURE } from "./draft.js";
import { EXAMPLE_COUNT, GROUP_KEYS, isPlaceholder } from "./groups.js";
import { createElement, renderImages, renderSummary, renderText } from "./items.js";
import { byId } from "./view.js";

const GOLDEN_ANGLE = 137.5;
const OTHER_CHOICES = [[NEW, "+", "New group"], [NONE, "✕", "No group"], [UNSURE, "?", "Unsure"]];

const getKey = ({ slot }) => (GROUP_KEYS[slot] || "•").toUpperCase();

function setColor(node, { slot }) {
  node.style.setProperty("--hue", (250 + slot * GOLDEN_ANGLE) % 360);
  node.classList.add("colored");
  return node;
}

function createButton(className, data, ...children) {
  const button = createElement("button", className, ...children);
  button.type = "button";
  Object.assign(button.dataset, data);
  return button;
}

const listShownMembers = (draft, group) => [...draft.getExamples(group), ...draft.getMembers(group)];

export function drawDraft(draft) {
  const groups = draft.getVisibleGroups();
  byId("items").replaceChildren(...draft.items.map((_, index) => renderRow(draft, groups, index)));
  const cells = Array.from({ length: Math.max(0, ...groups.map(({ slot }) => slot + 1)) }, (_, slot) => {
    const group = groups.find((candidate) => candidate.slot === slot);
    return group ? renderGroup(draft, group) : createElement("li", "vacant");
  });
  byId("groups").replaceChildren(...cells);
}

export function drawAcceptButton(draft, hasSeenAll) {
  const unsortedCount = draft.countUnsorted();
  const label = unsortedCount > 0 ? `Accept, ${unsortedCount} in no group` : "Accept";
  byId("accept-label").textContent = hasSeenAll ? label : "More ↓";
  byId("accept").classList.toggle("complete", hasSeenAll && unsortedCount === 0);
}

// showGroupDetails opens the dialog that shows a group's members in full, and names it if it has a placeholder.
export function showGroupDetails(draft, group) {
  byId("group-members").replaceChildren(...listShownMembers(draft, group).map((item) => renderContent(item)));
  Object.assign(byId("group-name"), { value: group.label, readOnly: !isPlaceholder(group.id) });
  byId("details").showModal();
  byId("group-name").select();
}

function renderContent(item, reference) {
  return createElement("div", "content", ...renderImages(item), ...renderText(item, reference));
}

export function scrollToCursor(draft) {
  byId("items").children[draft.cursor].scrollIntoView({ block: "nearest" });
}

function renderRow(draft, groups, index) {
  const item = draft.items[index];
  const choices = draft.getChoices(index);
  const chosenGroups = groups.filter(({ slot }) => choices.includes(slot));
  const findOtherMember = (group) => listShownMembers(draft, group).find(({ key }) => key !== item.key);
  const reference = chosenGroups.length > 0 ? findOtherMember(chosenGroups[0]) : draft.items[index - 1];

  const tags = chosenGroups.map((group) => {
    const member = findOtherMember(group);
    const title = !group.label && member ? renderSummary(member) : createElement("b", "summary", group.label || "New");
    return setColor(createElement("span", "tag", createElement("span", "key", getKey(group)), title), group);
  });
  if (tags.length === 0) {
    const [, , text] = OTHER_CHOICES.find(([choice]) => choices.includes(choice)) || [null, null, "Unsorted"];
    tags.push(createElement("span", "tag", text));
  }

  const row = createElement("li", choices.length === 0 ? "item unsorted" : "item",
    createElement("kbd", "number", index < 10 ? String((index + 1) % 10) : ""),
    renderContent(item, reference), createElement("div", "tags", ...tags), ...renderChips(groups, choices));
  Object.assign(row.dataset, { index, item: item.key });
  row.setAttribute("aria-current", String(index === draft.cursor));
  return row;
}

// The chips give any item any choice in one tap. The keyboard has keys for that, so it skips them.
function renderChips(groups, choices) {
  const createChip = (choice, text, title) => {
    const chip = createButton("chip", { choice }, text);
    Object.assign(chip, { title, tabIndex: -1 });
    chip.setAttribute("aria-pressed", String(choices.includes(choice)));
    return chip;
  };
  const groupChips = groups.filter(({ slot }) => slot < GROUP_KEYS.length)
    .map((group) => setColor(createChip(group.slot, getKey(group), group.label), group));
  const otherChips = OTHER_CHOICES.map((choice) => createChip(...choice));
  return [createElement("div", "chips", ...groupChips), createElement("div", "chips other", ...otherChips)];
}

function renderGroup(draft, group) {
  const members = listShownMembers(draft, group).slice(0, EXAMPLE_COUNT).map((item) => {
    const summary = renderSummary(item);
    summary.dataset.item = item.key;
    return summary;
  });
  const title = group.label ? [createElement("b", "summary", group.label)] : [];
  const button = createButton("choice", { choice: group.slot },
    createElement("span", "key", getKey(group)), createElement("span", "members", ...title, ...members));
  button.setAttribute("aria-pressed", String(draft.getChoices(draft.cursor).includes(group.slot)));
  const details = createButton("details", { details: group.slot }, "⋯");
  details.title = details.ariaLabel = `Members and name of group ${getKey(group)}`;
  return setColor(createElement("li", "group", button, details), group);
}
