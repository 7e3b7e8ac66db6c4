// DOM helpers. Users' text reaches the page only as text nodes and property values.

export const getElement = (id) => document.getElementById(id);

/** Creates an element with the given properties. Nested arrays of children are flattened, and falsy ones skipped. */
export function createElement(tag, { dataset, ...properties }, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.dataset, dataset);
  for (const child of children.flat(Infinity).filter(Boolean)) element.append(child);
  return element;
}

/** Sets an element's text, and hides it if the text is empty. */
export function setOptionalText(id, text) {
  Object.assign(getElement(id), { textContent: text, hidden: !text });
}

/** Shows a modal dialog, and resolves to its return value when it closes. That is "" if it was cancelled. */
export function showDialog(id) {
  const dialog = getElement(id);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** Returns a function, with a method cancel, that calls callback delayMilliseconds after its own last call. */
export function debounce(callback, delayMilliseconds) {
  let timer;
  const cancel = () => clearTimeout(timer);
  return Object.assign(() => {
    cancel();
    timer = setTimeout(callback, delayMilliseconds);
  }, { cancel });
}

/** Moves the focus by offset within elements, from the one that contains it, or else to the first. */
export function moveFocus(elements, offset) {
  const index = elements.findIndex((element) => element.contains(document.activeElement));
  elements[index < 0 ? 0 : index + offset]?.focus();
}
