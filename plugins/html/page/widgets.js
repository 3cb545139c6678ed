// Small parts that several sections use.
import { element } from 'report/dom.js';
import * as format from 'report/format.js';

export const button = (label, onclick, attributes = {}) =>
  element('button', { type: 'button', onclick, ...attributes }, label);

export const note = (...children) => element('p.note', children);

export const swatch = (colour) => element(`span.swatch.is-${colour}`);

/** Takes [colour, words] pairs. */
export const legend = (entries) =>
  element('ul.legend', entries.map(([colour, words]) => element('li', swatch(colour), words)));

/** Takes [colour, size] pairs. It is decoration: the figures stand beside it as text. */
export function bar(parts, whole) {
  const part = ([colour, size]) =>
    size > 0 && element(`span.is-${colour}`, { style: { width: `${Math.min(100, (100 * size) / whole)}%` } });
  return element('span.bar', { 'aria-hidden': 'true' }, parts.map(part));
}

/** Takes [term, value] pairs, and leaves out those whose value is absent. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value && value !== format.ABSENT);
  return element('dl.facts', known.map(([term, value]) => element('div', element('dt', term), element('dd', value))));
}

export function searchBox(label, onInput) {
  const oninput = (event) => onInput(event.target.value);
  return element('input.search', { type: 'search', placeholder: label, 'aria-label': label, oninput });
}

/** Tests texts for having every word of the query, in any case. */
export function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

/** Radio buttons that look like tabs. The first is chosen. */
export function choice(label, options, onChoose) {
  const option = (each, i) =>
    element('label',
      element('input', { type: 'radio', name: label, checked: i === 0 && '', onchange: () => onChoose(each) }),
      element('span', each.label));
  return element('div.choice', { role: 'radiogroup', 'aria-label': label }, options.map(option));
}

/** Nothing, if there is no choice to make. `spell` names an option. The first is chosen. */
export function picker(label, options, spell, onChoose) {
  const onchange = (event) => onChoose(options[event.target.selectedIndex]);
  return options.length > 1
    && element('select', { 'aria-label': label, onchange }, options.map((each) => element('option', spell(each))));
}

/** A null among the devices stands for all of them. */
export const devicePicker = (label, devices, onChoose) =>
  picker(label, devices, (device) => (device === null ? 'All devices' : `Device ${device}`), onChoose);

/** Takes {name, time, detail, colour, isBound} objects. A name is a text or a link. A bar is full at `most`. */
export function ranking(entries, spell = format.duration, most = Math.max(...entries.map(({ time }) => time))) {
  const line = ({ name, time, detail, colour = 'accent', isBound }) =>
    element('li',
      element('span.name', { title: name?.textContent ?? name }, name), element('b', isBound && '≤ ', spell(time)),
      element('span.aside', detail), bar([[colour, time]], most));
  return element('ol.ranking', entries.map(line));
}

/** A heading inside a section, with controls at its right. */
export const subheading = (title, ...controls) => element('div.toolbar', element('h3', title), controls);

/** A part that opens on a click. */
export const folded = (title, ...children) => element('details', element('summary', title), children);

export const tile = (name, value, detail, attributes = {}) =>
  element('div.tile', element('dt', name), element('dd.figure', attributes, value), element('dd.detail', detail));

/** Buttons that turn pages. Call `show` after each change. */
export function pager(size, noun, onTurn) {
  let page = 0;
  // Not `disabled`, which would take the keyboard's focus away on the last page.
  const turn = (by) => (event) => event.currentTarget.ariaDisabled !== 'true' && onTurn(page + by);
  const status = element('span', { role: 'status' });
  const previous = button('Previous', turn(-1));
  const next = button('Next', turn(1));
  const node = element('div.pager', status, previous, next);
  function show(shownPage, total) {
    page = shownPage;
    const last = Math.min(total, (page + 1) * size);
    node.hidden = total <= size;
    status.textContent = `${format.count(page * size + 1)}–${format.count(last)} of ${format.plural(total, noun)}`;
    previous.ariaDisabled = page === 0;
    next.ariaDisabled = last === total;
  }
  return { node, show };
}

/** Says how many rows of a table the file had no room for, if any. */
export function leftOut({ count, rows }, kept, name) {
  if (rows.length === count) return null;
  return element('p.note.left-out',
    `This report keeps ${kept}: ${format.count(rows.length)} of ${format.count(count)} rows. `,
    `The other ${format.count(count - rows.length)} are left out; `,
    element('code', '--format csv'), ' writes them all to ', element('code', `${name}.csv`), '.');
}
