// The answer to a set question while it is being edited.

import { addGroup, findGroup, formatName, loadGroups, saveGroups } from "./groups.js";

// These are the choices besides a group's slot.
export const NEW = "new";
export const NONE = "none";
export const UNSURE = "unsure";

export class Draft {
  // question.suggestion and question.unsure are the initial answer.
  constructor(question) {
    this.groups = loadGroups(question.listed || []);
    // choices has an array for each item's key, which is empty while the item is unsorted.
    this.choices = Object.fromEntries(question.items.map(({ key }) => [key, []]));
    this.items = question.items;
    for (const { name, items } of question.suggestion || []) {
      const { slot } = (name && findGroup(this.groups, name)) || this.createGroup(name);
      items.forEach((key) => this.choices[key].push(slot));
    }
    (question.unsure || []).forEach((key) => this.choices[key].splice(0, Infinity, UNSURE));
    // The unsorted items come first, and then the others in the order of the suggestion.
    const suggestedKeys = (question.suggestion || []).flatMap(({ items }) => items);
    this.items = [...question.items].sort((a, b) => suggestedKeys.indexOf(a.key) - suggestedKeys.indexOf(b.key));
    this.cursor = 0;
    this.lastSlot = null;
    this.history = [];
  }

  getChoices(index) {
    return this.choices[this.items[index].key];
  }

  getGroup(slot) {
    return this.groups.find((group) => group.slot === slot);
  }

  getMembers(group) {
    return this.items.filter(({ key }) => this.choices[key].includes(group.slot));
  }

  // getExamples leaves out the question's own items, whose earlier groups must not bias the answer, unless the group
  // could not be recognized without them.
  getExamples(group) {
    const others = group.examples.filter(({ key }) => !(key in this.choices));
    return others.length > 0 || group.label || this.getMembers(group).length > 0 ? others : group.examples;
  }

  // getVisibleGroups leaves out the groups that have nothing to be known by.
  getVisibleGroups() {
    return this.groups
      .filter((group) => group.label || this.getExamples(group).length + this.getMembers(group).length > 0)
      .sort((a, b) => a.slot - b.slot);
  }

  countUnsorted() {
    return Object.values(this.choices).filter((choices) => choices.length === 0).length;
  }

  createGroup(name) {
    this.groups = addGroup(this.groups, name, (group) => group.isListed || this.getMembers(group).length > 0);
    return this.groups[this.groups.length - 1];
  }

  removeEmptyNewGroups() {
    this.groups = this.groups.filter((group) => !group.isNew || this.getMembers(group).length > 0);
  }

  // choose gives the item at index this choice alone, and advances the cursor. With isAdditive, it adds or removes one
  // group, and the cursor stays.
  choose(index, choice, isAdditive) {
    this.cursor = index;
    this.pushHistory();
    const { key } = this.items[index];
    const isGroup = choice !== NONE && choice !== UNSURE;
    const kept = isAdditive && isGroup ? this.choices[key].filter(Number.isInteger) : [];
    const chosen = choice === NEW ? this.createGroup("").slot : choice;
    this.choices[key] = kept.includes(chosen) ? kept.filter((slot) => slot !== chosen) : [...kept, chosen];
    this.lastSlot = isGroup ? chosen : null;
    this.removeEmptyNewGroups();
    if (!(isAdditive && isGroup)) {
      this.advanceCursor();
    }
  }

  // advanceCursor goes to the next unsorted item or, if there is none, to the next item.
  advanceCursor() {
    const indices = this.items.map((_, offset) => (this.cursor + offset) % this.items.length);
    const unsorted = indices.filter((index) => this.getChoices(index).length === 0);
    this.cursor = unsorted.length > 0 ? unsorted[0] : Math.min(this.cursor + 1, this.items.length - 1);
  }

  moveCursor(index) {
    this.cursor = (index + this.items.length) % this.items.length;
    this.lastSlot = null;
  }

  // rename gives a group a label. If another group has that label, the members on screen move there instead.
  rename(group, label) {
    this.pushHistory();
    const existing = label && this.groups.find((other) => other !== group && other.label === label);
    if (!existing) {
      group.label = label;
      return;
    }
    for (const { key } of this.getMembers(group)) {
      this.choices[key] = [...new Set(this.choices[key].map((slot) => (slot === group.slot ? existing.slot : slot)))];
    }
    this.removeEmptyNewGroups();
  }

  pushHistory() {
    const { groups, choices, cursor, lastSlot } = this;
    this.history.push(structuredClone({ groups, choices, cursor, lastSlot }));
  }

  // undo reports whether there was an edit to undo.
  undo() {
    const previous = this.history.pop();
    Object.assign(this, previous);
    return Boolean(previous);
  }

  // commit returns the answer, in which an unsorted item is in no group.
  commit() {
    saveGroups(this.groups, this.items, (group) => this.getMembers(group));
    const groups = this.groups.map((group) =>
      ({ name: formatName(group), items: this.getMembers(group).map(({ key }) => key) }));
    return {
      groups: groups.filter(({ items }) => items.length > 0),
      unsure: this.items.map(({ key }) => key).filter((key) => this.choices[key].includes(UNSURE)),
    };
  }
}
