// Renders items. Item text only ever becomes a text node, so it cannot become markup.

const SHORT_TEXT_LENGTH = 80;
// Differences are highlighted only if at least this fraction of a record's words is in the reference too.
const MIN_SHARED_FRACTION = 0.4;
const WORD = /([\p{L}\p{M}\p{N}]+)/u;

// children are nodes or strings.
export function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function createText(tag, className, ...children) {
  const node = createElement(tag, className, ...children);
  node.dir = "auto";
  return node;
}

const getTextFields = (item) => item.fields.filter((field) => !field.image);

// renderImages also starts their download.
export function renderImages(item) {
  return item.fields.filter((field) => field.image).map((field) => {
    const image = new Image();
    image.alt = field.value;
    image.src = field.image;
    return image;
  });
}

// renderText highlights the words of a record that the same field of reference lacks. reference is optional.
export function renderText(item, reference) {
  const fields = getTextFields(item);
  if (fields.length <= 1) {
    return fields.map(({ value }) => createText("p", value.length <= SHORT_TEXT_LENGTH ? "only short" : "only", value));
  }
  const values = highlightDifferences(fields, reference ? reference.fields : []);
  return [createElement("dl", "", ...fields.map((field, index) =>
    createElement("div", "", createText("dt", "", field.name), createText("dd", "", ...values[index]))))];
}

// highlightDifferences returns the children of each field's element.
function highlightDifferences(fields, referenceFields) {
  let wordCount = 0;
  let differenceCount = 0;
  const values = fields.map(({ name, value }) => {
    const reference = referenceFields.find((field) => field.name === name) || { value: "" };
    const referenceWords = new Set(reference.value.toLowerCase().split(WORD));
    // The words are at the odd indices, between their separators.
    return value.split(WORD).map((part, index) => {
      wordCount += index % 2;
      if (index % 2 === 0 || referenceWords.has(part.toLowerCase())) {
        return part;
      }
      differenceCount++;
      return createElement("mark", "", part);
    }).filter(Boolean);
  });
  const isSimilar = wordCount - differenceCount >= MIN_SHARED_FRACTION * wordCount;
  return isSimilar ? values : fields.map(({ value }) => [value]);
}

// renderSummary is an item on one line.
export function renderSummary(item) {
  const text = getTextFields(item).map(({ value }) => value).filter(Boolean).join(" · ");
  const summary = createText("span", "summary", ...renderImages(item).slice(0, 1), text);
  summary.title = text;
  return summary;
}
