// Turns keys and taps into edits of the set on screen.

import { Draft, NEW, NONE, UNSURE } from "./draft.js";
import { GROUP_KEYS, isPlaceholder } from "./groups.js";
import { drawAcceptButton, drawDraft, scrollToCursor, showGroupDetails } from "./set-view.js";
import { byId } from "./view.js";

const CHOICE_KEYS = { n: NEW, x: NONE, u: UNSURE };
const PAGE_STEPS = { pagedown: 1, pageup: -1 };
const CURSOR_STEPS = { arrowdown: 1, arrowright: 1, " ": 1, arrowup: -1, arrowleft: -1 };

// One key press scrolls a list by this fraction of its height.
const PAGE_FRACTION = 0.85;

let draft = null;
let detailedGroup = null;
let hasSeenAll = false;

const isAdditiveMode = () => byId("several").getAttribute("aria-pressed") === "true";

export function openSet(question) {
  draft = new Draft(question);
  document.body.dataset.view = "set";
  byId("details").close();
  drawDraft(draft);
  byId("items").scrollTop = 0;
  hasSeenAll = false;
  updateAcceptButton();
}

function updateAcceptButton() {
  const list = byId("items");
  const lastContent = list.lastElementChild.querySelector(".content");
  hasSeenAll = hasSeenAll || lastContent.getBoundingClientRect().bottom <= list.getBoundingClientRect().bottom;
  drawAcceptButton(draft, hasSeenAll);
}

// scrollToUnseen reports whether some items have not been on screen. A set must not be accepted until they have.
export function scrollToUnseen() {
  updateAcceptButton();
  if (hasSeenAll) {
    return false;
  }
  byId("items").scrollTop += PAGE_FRACTION * byId("items").clientHeight;
  updateAcceptButton();
  return true;
}

export const commitSet = () => draft.commit();

// undoEdit reports whether the set on screen had an edit to undo.
export function undoEdit() {
  const isUndone = draft.undo();
  redraw();
  return isUndone;
}

function redraw(keepsScroll) {
  drawDraft(draft);
  if (!keepsScroll) {
    scrollToCursor(draft);
  }
  updateAcceptButton();
  if (draft.history.length > 0) {
    byId("undo").setAttribute("aria-disabled", "false");
  }
}

// handleSetKey reports whether key, in lower case, is one of the editor's.
export function handleSetKey(key, isShifted) {
  const slot = GROUP_KEYS.split("").indexOf(key);
  if (key in CHOICE_KEYS || draft.getVisibleGroups().some((group) => group.slot === slot)) {
    draft.choose(draft.cursor, CHOICE_KEYS[key] || slot, isShifted || isAdditiveMode());
  } else if (key in CURSOR_STEPS) {
    draft.moveCursor(draft.cursor + CURSOR_STEPS[key]);
  } else if (/^\d$/.test(key) && (Number(key) + 9) % 10 < draft.items.length) {
    draft.moveCursor((Number(key) + 9) % 10);
  } else if (key in PAGE_STEPS) {
    byId("groups").scrollTop += PAGE_STEPS[key] * PAGE_FRACTION * byId("groups").clientHeight;
  } else if (key === "r") {
    openDetails(draft.lastSlot === null ? draft.getChoices(draft.cursor)[0] : draft.lastSlot);
  } else {
    return false;
  }
  redraw();
  return true;
}

function openDetails(slot) {
  detailedGroup = draft.getGroup(slot);
  if (detailedGroup) {
    showGroupDetails(draft, detailedGroup);
  }
}

function handleClick({ target, shiftKey }) {
  const row = target.closest(".item");
  const { choice, details } = (target.closest("button") || target).dataset;
  if (details) {
    openDetails(Number(details));
  } else if (choice) {
    const index = row ? Number(row.dataset.index) : draft.cursor;
    draft.choose(index, /^\d+$/.test(choice) ? Number(choice) : choice, shiftKey || isAdditiveMode());
    // A scroll would move the next chip from under the finger.
    redraw(Boolean(row));
  } else if (row && getSelection().isCollapsed) {
    draft.moveCursor(Number(row.dataset.index));
    redraw(true);
  }
}

["set", "set-choices"].forEach((id) => byId(id).addEventListener("click", handleClick));
byId("items").addEventListener("scroll", updateAcceptButton);
byId("several").addEventListener("click", () => {
  byId("several").setAttribute("aria-pressed", String(!isAdditiveMode()));
});

byId("details").addEventListener("submit", (event) => {
  event.preventDefault();
  const label = byId("group-name").value.trim().replace(/\s+/g, " ");
  if (label !== detailedGroup.label && isPlaceholder(detailedGroup.id) && !isPlaceholder(label)) {
    draft.rename(detailedGroup, label);
  }
  byId("details").close();
  redraw();
});
