// Keeps the reader's place in the page's address, as in #steps?kind=decode&step=3. So Back, reload and bookmarks work.
import { element, fill } from 'report/dom.js';

/** By the id of a section: {keys, show, shown}. No two sections share a key. */
const watchers = new Map();

function parse(hash) {
  const [section, ...query] = hash.slice(1).split('?');
  return { section, values: new URLSearchParams(query.join('?')), hasValues: query.length > 0 };
}

/** The text of a key in the present address, or null. */
export const placeValue = (key) => parse(location.hash).values.get(key);

/** Calls `show` with the texts of the keys, null for those that are absent: now, and whenever they change. */
export function watch(section, keys, show) {
  watchers.set(section, { keys, show, shown: null });
  update();
}

function update() {
  for (const watcher of watchers.values()) {
    const values = Object.fromEntries(watcher.keys.map((key) => [key, placeValue(key)]));
    if (JSON.stringify(values) === watcher.shown) continue;
    watcher.shown = JSON.stringify(values);
    watcher.show(values);
  }
}

/**
 * For a choice that several sections follow. `find` turns the key's text into the choice. Returns a function that takes
 * `render(choice)`, and gives an element that holds its result for whatever is chosen.
 */
export function chooser(key, find) {
  const views = [];
  watch(key, [key], () => views.forEach((show) => show()));
  return (render) => {
    const node = element('div');
    views.push(() => fill(node, render(find(placeValue(key)))));
    return views.at(-1)();
  };
}

/** Values that are null or undefined are left out. */
export const addressOf = (section, values) =>
  `#${section}?${new URLSearchParams(Object.entries(values).filter(([, value]) => (value ?? null) !== null))}`;

export const link = (label, section, values, attributes = {}) =>
  element('a', { href: addressOf(section, values), ...attributes }, label);

function reveal() {
  const section = document.getElementById(parse(location.hash).section);
  section?.scrollIntoView();
  const hasValues = watchers.get(section?.id)?.keys.some(placeValue);
  ((hasValues && section.querySelector('canvas')) || section?.querySelector('h2'))?.focus({ preventScroll: true });
}

/** The other sections stay as they are. So does this one, if the address has no question mark. */
export function go(address) {
  const wanted = parse(address);
  const { values } = parse(location.hash);
  const watcher = wanted.hasValues && watchers.get(wanted.section);
  if (watcher) {
    for (const key of watcher.keys) values.delete(key);
    watcher.shown = null;
  }
  for (const [key, value] of wanted.values) values.set(key, value);
  location.hash = [wanted.section, String(values)].filter(Boolean).join('?');
  update();
  reveal();
}

/** Call it once the sections are in the page. */
export function followLinks() {
  addEventListener('popstate', update);
  document.addEventListener('click', (event) => {
    const address = event.target.closest('a')?.getAttribute('href');
    if (!address?.startsWith('#') || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // In a notebook's frame, the browser would look for the address in the notebook.
    event.preventDefault();
    go(address);
  });
  reveal();
}
