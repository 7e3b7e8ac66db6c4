// The selection of members.
import { renderSelection } from "./render.js";
import { state } from "./state.js";

export const getClusterID = (element) => Number(element.closest(".card")?.dataset.cluster);

let lastToggledKey;

function setSelected(checkbox, isSelected) {
  const { key, item } = checkbox.dataset;
  if (isSelected) state.selection.set(key, { clusterID: getClusterID(checkbox), itemID: item });
  else state.selection.delete(key);
}

/** Follows a click on a checkbox. With isRange, those back to the last one clicked in the same card follow too. */
export function toggleSelection(checkbox, isRange) {
  const checkboxes = [...checkbox.closest(".card").querySelectorAll(".member input")];
  const index = checkboxes.indexOf(checkbox);
  const lastIndex = isRange ? checkboxes.findIndex((other) => other.dataset.key === lastToggledKey) : -1;
  const ends = lastIndex < 0 ? [index] : [index, lastIndex];
  for (const other of checkboxes.slice(Math.min(...ends), Math.max(...ends) + 1)) setSelected(other, checkbox.checked);
  lastToggledKey = checkbox.dataset.key;
  renderSelection();
}

/** Selects the focused member if nothing is selected. Returns whether anything now is. */
export function ensureSelection() {
  if (state.selection.size === 0 && document.activeElement.matches(".member input")) {
    setSelected(document.activeElement, true);
    renderSelection();
  }
  return state.selection.size > 0;
}

export function clearSelection() {
  state.selection.clear();
  renderSelection();
}
