// The groups that the page offers. They outlive a question, so that each keeps its key and position, and so that a
// group can be chosen in questions that were proposed before it existed.
//
// A group is { id, label, slot, examples, lastUsed, isNew }. Its id is its name, or its placeholder if it has one.

import { stored } from "./server.js";

// These are the letters that no command uses. A group's slot is an index into them.
export const GROUP_KEYS = "abcdefghijklmopqstvw";
export const EXAMPLE_COUNT = 3;
// This is answer.PlaceholderPrefix.
const PLACEHOLDER_PREFIX = "#~";
const MAX_EXAMPLE_LENGTH = 300;

const savedGroups = stored(localStorage, `groups ${location.pathname}`, []);

export const isPlaceholder = (name) => name.startsWith(PLACEHOLDER_PREFIX);

// A placeholder may be followed by a space and the label that someone gave its group later.
function parseName(name) {
  const [placeholder, ...words] = name.split(" ");
  return isPlaceholder(name) ? { id: placeholder, label: words.join(" ") } : { id: name, label: name };
}

export function formatName({ id, label, isNew }) {
  if (isNew || !isPlaceholder(id)) {
    return label || id;
  }
  return label ? `${id} ${label}` : id;
}

export function findGroup(groups, name) {
  const { id, label } = parseName(name);
  return groups.find((group) => group.id === id) || groups.find((group) => label !== "" && group.label === label);
}

// addGroup returns groups and a new last one. When no key is free, it takes that of the least recently used group
// for which isPinned is false. With no name, the group gets a unique placeholder.
export function addGroup(groups, name, isPinned) {
  let slot = 0;
  while (groups.some((group) => group.slot === slot)) {
    slot++;
  }
  const evictable = slot < GROUP_KEYS.length ? [] : groups.filter((group) => !isPinned(group));
  const [evicted] = evictable.sort((a, b) => a.lastUsed - b.lastUsed);
  const suffix = [...crypto.getRandomValues(new Uint32Array(2))].map((number) => number.toString(36)).join("");
  const added = {
    ...parseName(name || PLACEHOLDER_PREFIX + suffix),
    slot: evicted ? evicted.slot : slot, examples: [], lastUsed: Date.now(), isNew: !name,
  };
  return [...groups.filter((group) => group !== evicted), added];
}

// loadGroups returns the saved groups and those of a question, which are marked isListed.
export function loadGroups(listed) {
  let groups = savedGroups.get();
  const isListed = (group) => listed.some(({ name }) => findGroup([group], name));
  for (const { name, examples } of listed) {
    if (!findGroup(groups, name)) {
      groups = addGroup(groups, name, isListed);
    }
    const group = findGroup(groups, name);
    Object.assign(group, {
      id: parseName(name).id, label: group.label || parseName(name).label, isListed: true,
      // People know an unnamed group by its first example, so that one stays.
      examples: selectExamples([...group.examples.slice(0, 1), ...examples || [], ...group.examples]),
    });
  }
  return groups;
}

// saveGroups records an answer. getMembers returns those of items that are in a group.
export function saveGroups(groups, items, getMembers) {
  const saved = groups.map((group) => {
    const members = getMembers(group);
    const isKept = ({ key }) => members.some((item) => item.key === key) || !items.some((item) => item.key === key);
    return {
      ...parseName(formatName(group)), slot: group.slot,
      examples: selectExamples([...group.examples.filter(isKept), ...members]).map(truncateItem),
      lastUsed: group.isListed || members.length > 0 ? Date.now() : group.lastUsed,
    };
  });
  savedGroups.set(saved.filter(({ examples, label, slot }) =>
    slot < GROUP_KEYS.length && (examples.length > 0 || label !== "")));
}

function selectExamples(items) {
  return [...new Map(items.map((item) => [item.key, item])).values()].slice(0, EXAMPLE_COUNT);
}

function truncateItem({ key, fields }) {
  return { key, fields: fields.map((field) => ({ ...field, value: field.value.slice(0, MAX_EXAMPLE_LENGTH) })) };
}
