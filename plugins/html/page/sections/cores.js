// Inside a kernel: where each core's time went, the rounds, the bubbles, the critical path and the leaf functions.
import { table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import {
  column, dataTable, deviceColumn, idColumn as id, nameColumn, textColumn, timeColumn as time,
} from 'report/table.js';
import { bar, leftOut, legend, note, picker } from 'report/widgets.js';

const KINDS = { AIC: ['cube', 'Cube cores'], AIV: ['vector', 'Vector cores'] };

const roundStarts = new Map(table('core_rounds').rows.map((row) => [`${row.device_id} ${row.round}`, row.start_ns]));
const START = column('start_ns', 'Start', (start, row) => {
  const roundStart = roundStarts.get(`${row.device_id} ${row.round}`) ?? null;
  return start === null || roundStart === null ? format.ABSENT : format.offset(start - roundStart, 10);
}, { help: 'The time since its round began' });
const NAME = nameColumn('name', 'Name');
const TYPE = textColumn('type', 'Type');
const WAITS = [time('schedule_wait_ns', 'Schedule wait'), time('predecessor_wait_ns', 'Predecessor wait')];

/** Gives [colour, time, words]. A wait that cannot be split has no colour of its own. */
function partsOf(row) {
  const [schedule, predecessor] = WAITS.map(({ key }) => row[key] ?? 0);
  return [
    [KINDS[row.type]?.[0] ?? 'cpu', row.busy_ns, 'Busy'],
    ['bad', schedule, 'Waiting for the scheduler'],
    ['mixed', predecessor, 'Waiting for predecessors'],
    ['wait', row.total_wait_ns - schedule - predecessor, 'Waiting'],
    ['idle', row.idle_after_ns, 'Idle after its last task'],
  ].filter(([, ns]) => ns > 0);
}

const sum = (parts) => parts.reduce((total, [, ns]) => total + ns, 0);

function kindSplit(row, _, rows) {
  const parts = partsOf(row);
  const words = ([colour, ns, name]) => [colour, [`${name} `, element('b', format.percent((100 * ns) / sum(parts)))]];
  const where = deviceColumn.isUseful(rows) ? ` on device ${row.device_id}` : '';
  return element('div.split',
    element('p', element('strong', KINDS[row.type][1]), element('span', format.plural(row.cores, 'core'), where)),
    element('div', bar(parts, sum(parts)), legend(parts.map(words))));
}

const TABLES = [
  {
    name: 'core_rounds', label: 'Rounds', kept: 'the first rounds', isOpen: true,
    columns: [
      id('round', 'Round'), time('time_ns', 'Time'), column('tasks', 'Tasks', format.count),
      time('critical_path_ns', 'Critical path', 'The longest chain of tasks that wait for each other'),
      time('best_time_ns', 'Best time', 'The shortest time that the dependencies and the number of cores allow'),
      time('core_start_up_ns', 'Start-up'), time('core_wind_down_ns', 'Wind-down'), time('control_build_ns', 'Build'),
    ],
  },
  {
    name: 'core_summary', label: 'Each core', kept: 'the first cores',
    columns: [
      id('core', 'Core'), TYPE, column('tasks', 'Tasks', format.count), time('busy_ns', 'Busy'), ...WAITS,
      column('utilisation_percent', 'Used', format.percent),
      column('idle_after_ns', 'Its time', (_, row) => bar(partsOf(row), sum(partsOf(row))), { style: 'wide' }),
    ],
  },
  {
    name: 'core_bubbles', label: 'Longest bubbles', kept: 'the longest bubbles', sortBy: 'time_ns', isByRound: true,
    columns: [time('time_ns', 'Idle'), ...WAITS, id('round', 'Round'), START, id('core', 'Core'),
      TYPE, id('device_task', 'Device task'), id('task_id', 'Next task'), id('leaf', 'Leaf')],
  },
  {
    name: 'critical_path', label: 'Critical path', kept: 'the first tasks of the path', isByRound: true,
    columns: [id('round', 'Round'), START, id('device_task', 'Device task'), id('task_id', 'Task'),
      id('leaf', 'Leaf'), NAME, id('core', 'Core'), TYPE, time('time_ns', 'Time'),
      time('delay_ns', 'Delay', 'The time from when it was ready until it started')],
  },
  {
    name: 'core_leaves', label: 'Leaf functions', kept: 'the leaf functions with the most time',
    sortBy: 'total_time_ns',
    columns: [id('leaf', 'Leaf'), NAME, TYPE, column('count', 'Count', format.count), time('total_time_ns', 'Total'),
      time('mean_ns', 'Mean'), time('min_ns', 'Min'), time('max_ns', 'Max'),
      time('on_critical_path_ns', 'On the critical path')],
  },
];

function part({ name, label, kept, columns, sortBy, isOpen, isByRound }) {
  const all = table(name);
  if (all.count === 0) return null;
  const body = element('div');
  function show(round) {
    const rows = all.rows.filter((row) => round === null || row.round === round);
    fill(body, dataTable({ label, rows, columns: [deviceColumn, ...columns], sortBy, pageSize: 12 }).node);
  }
  show(null);
  const rounds = isByRound ? [...new Set(all.rows.map((row) => row.round))].sort((a, b) => a - b) : [];
  const spell = (round) => (round === null ? 'All rounds' : `Round ${round}`);
  return element('details', { open: isOpen && '' },
    element('summary', label),
    rounds.length > 1 && picker(`${label}: round`, [null, ...rounds], spell, show),
    body,
    leftOut(all, kept, name));
}

function render() {
  return [
    table('core_utilisation').rows.filter((row) => row.type in KINDS).map(kindSplit),
    TABLES.map(part),
    note('To see each core\'s tasks over time, export with ', element('code', '--format perfetto'), '.'),
  ];
}

export default { id: 'cores', title: 'Inside the kernel', tab: 'Cores', render };
