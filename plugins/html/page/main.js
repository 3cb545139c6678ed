// Lays out the page. A section is a module that exports {id, title, tab, render}; `render` returns its children.
import { hasCores, hasOnlyCores, isCluster, moreTables, table } from 'report/data.js';
import { element } from 'report/dom.js';
import { heading, title } from 'report/heading.js';
import { themeButton } from 'report/theme.js';

import calls from 'report/sections/calls.js';
import cores from 'report/sections/cores.js';
import findings from 'report/sections/findings.js';
import gaps from 'report/sections/gaps.js';
import heat from 'report/sections/heat.js';
import lost from 'report/sections/lost.js';
import more from 'report/sections/more.js';
import operators from 'report/sections/operators.js';
import overview from 'report/sections/overview.js';
import { arrivals, causes, links, ranks } from 'report/sections/ranks.js';
import steps from 'report/sections/steps.js';
import time from 'report/sections/time.js';

function chosenSections() {
  if (isCluster) return [findings, heat, ranks, table('rank_causes').count > 0 && causes, arrivals, links];
  if (hasOnlyCores) return [findings, cores];
  return [findings, time, steps, overview, operators, hasCores && cores, gaps, calls];
}
const SECTIONS = [...chosenSections(), moreTables.length > 0 && more, lost].filter(Boolean);

const tab = (section) => element('a', { href: `#${section.id}` }, section.tab ?? section.title);

const card = ({ id, title: name, render }) =>
  element('section', { id, 'aria-labelledby': `${id}-title` }, element('h2', { id: `${id}-title` }, name), render());

document.title = `${title} · npupipe report`;
document.body.append(
  element('header', element('div',
    element('span.brand', 'npupipe'), element('nav', { 'aria-label': 'Sections' }, SECTIONS.map(tab)), themeButton())),
  element('main', heading(), SECTIONS.map(card)));
