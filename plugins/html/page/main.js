// Lays out the page. A section is {id, title, tab, render}; `render` returns its children.
import * as comparison from 'report/comparison/sections.js';
import { data, hasCores, hasOnlyCores, moreTables, table, wasSent } from 'report/data.js';
import { element } from 'report/dom.js';
import * as profile from 'report/heading.js';
import { parentLink } from 'report/links.js';
import { followLinks } from 'report/place.js';
import { themeButton } from 'report/theme.js';

import * as job from 'report/job/heading.js';
import heat from 'report/job/heat.js';
import { arrivals, causes, clocks, links, ranks } from 'report/job/ranks.js';
import stages from 'report/job/stages.js';
import calls from 'report/sections/calls.js';
import cores from 'report/sections/cores.js';
import findings from 'report/sections/findings.js';
import gaps from 'report/sections/gaps.js';
import lost from 'report/sections/lost.js';
import memory from 'report/sections/memory.js';
import model from 'report/sections/model.js';
import more from 'report/sections/more.js';
import operators from 'report/sections/operators.js';
import overview from 'report/sections/overview.js';
import predictions from 'report/sections/predictions.js';
import roofline from 'report/sections/roofline.js';
import steps from 'report/sections/steps.js';
import * as sweep from 'report/sections/sweep.js';
import time from 'report/sections/time.js';

const hasRows = (name) => table(name).rows.length > 0;

/** The tables that came decide what the page is about. Returns {title, top, sections}. */
function chosenPage() {
  const rest = moreTables.length > 0 && more;
  if (wasSent('diff_notes')) return { ...comparison, sections: [...comparison.sections, rest] };
  const runs = hasRows('sweep_runs') ? [sweep.runs, sweep.variants] : [];
  if (hasRows('ranks')) {
    const isAligned = table('ranks').rows.some((row) => row.clock_offset_ns);
    const hasSeveralSteps = new Set(table('rank_steps').rows.map((row) => row.step)).size > 1;
    return { ...job, sections: [findings, hasRows('stages') && stages, ranks, hasSeveralSteps && heat,
      hasRows('rank_causes') && causes, arrivals, links, isAligned && clocks, ...runs, rest, lost] };
  }
  if (runs.length > 0) {
    return { ...sweep, sections: [...runs, rest, data.losses.lost > 0 && lost] };
  }
  if (hasOnlyCores) return { ...profile, sections: [findings, cores, rest, lost] };
  return { ...profile, sections: [findings, hasRows('what_if') && predictions, time, steps, model, overview, operators,
    hasRows('operators') && roofline, memory, hasCores && cores, gaps, calls, rest, lost] };
}

const page = chosenPage();
const sections = page.sections.filter(Boolean);

const tab = (section) => element('a', { href: `#${section.id}` }, section.tab ?? section.title);

const card = ({ id, title, render }) => element('section', { id, 'aria-labelledby': `${id}-title` },
  element('h2', { id: `${id}-title`, tabindex: -1 }, title), render());

const heading = () => element('div.heading',
  parentLink() && element('p.way-back', '← ', parentLink()),
  element('h1', page.title),
  data.cut_short && element('p.banner', 'The run was cut short: this report covers only a part of the input.'),
  page.top?.());

document.title = `${page.title} · npupipe report`;
document.body.append(
  element('header', element('div',
    element('span.brand', 'npupipe'), element('nav', { 'aria-label': 'Sections' }, sections.map(tab)), themeButton())),
  element('main', heading(), sections.map(card)));
followLinks();
