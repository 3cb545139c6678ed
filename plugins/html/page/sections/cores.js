// Inside a kernel: where each core's time went, the rounds, the bubbles, the critical path and the leaf functions.
import { table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { column, dataTable, deviceColumn, textColumn } from 'report/table.js';
import { bar, leftOut, legend, note } from 'report/widgets.js';

const KINDS = { AIC: ['cube', 'Cube cores'], AIV: ['vector', 'Vector cores'] };

const id = (key, label = key) => column(key, label, (value) => String(value ?? format.ABSENT));
const time = (name, label = name, more = {}) => column(`${name}(us)`, label, format.duration, more);
const TYPE = textColumn('Type', 'Type');
const WAITS = [time('Schedule Wait', 'Schedule wait'), time('Predecessor Wait', 'Predecessor wait')];

/** Gives [colour, time, words]. A wait that cannot be split has no colour of its own. */
function partsOf(row) {
  const [schedule, predecessor] = WAITS.map(({ key }) => row[key] ?? 0);
  return [
    [KINDS[row.Type]?.[0] ?? 'cpu', row['Busy(us)'], 'Busy'],
    ['bad', schedule, 'Waiting for the scheduler'],
    ['communication', predecessor, 'Waiting for predecessors'],
    ['wait', row['Total Wait(us)'] - schedule - predecessor, 'Waiting'],
    ['idle', row['Idle After(us)'], 'Idle after its last task'],
  ].filter(([, ns]) => ns > 0);
}

const sum = (parts) => parts.reduce((total, [, ns]) => total + ns, 0);

function kindSplit(row, _, rows) {
  const parts = partsOf(row);
  const words = ([colour, ns, name]) => [colour, [`${name} `, element('b', format.percent((100 * ns) / sum(parts)))]];
  const where = deviceColumn.isUseful(rows) ? ` on device ${row.Device_id}` : '';
  return element('div.split',
    element('p', element('strong', KINDS[row.Type][1]), element('span', format.plural(row.Cores, 'core'), where)),
    element('div', bar(parts, sum(parts)), legend(parts.map(words))));
}

const TABLES = [
  {
    name: 'core_rounds', label: 'Rounds', kept: 'the first rounds', isOpen: true,
    columns: [
      id('Round'), time('Time'), column('Tasks', 'Tasks', format.count),
      time('Critical Path', 'Critical path', { help: 'The longest chain of tasks that wait for each other' }),
      time('Best Time', 'Best time', { help: 'The least that the dependencies and the number of cores allow' }),
      time('Core Start-up', 'Start-up'), time('Core Wind-down', 'Wind-down'), time('Control Build', 'Build'),
    ],
  },
  {
    name: 'core_summary', label: 'Each core', kept: 'the first cores',
    columns: [
      id('Core'), TYPE, column('Tasks', 'Tasks', format.count), time('Busy'), ...WAITS,
      column('Utilisation(%)', 'Used', format.percent),
      column('Idle After(us)', 'Its time', (_, row) => bar(partsOf(row), sum(partsOf(row))), { style: 'wide' }),
    ],
  },
  {
    name: 'core_bubbles', label: 'Longest bubbles', kept: 'the longest bubbles', sortBy: 'Time(us)',
    columns: [time('Time', 'Idle'), ...WAITS, id('Round'), id('Core'), TYPE, id('Device Task', 'Device task'),
      id('Task ID', 'Next task'), id('Leaf')],
  },
  {
    name: 'critical_path', label: 'Critical path', kept: 'the first tasks of the path',
    columns: [id('Round'), id('Device Task', 'Device task'), id('Task ID', 'Task'), id('Leaf'), id('Core'), TYPE,
      time('Time'), time('Delay', 'Delay', { help: 'From when it was ready until it started' })],
  },
  {
    name: 'core_leaves', label: 'Leaf functions', kept: 'the leaf functions with the most time',
    sortBy: 'Total Time(us)',
    columns: [id('Leaf'), TYPE, column('Count', 'Count', format.count), time('Total Time', 'Total'), time('Mean'),
      time('Min'), time('Max'), time('On Critical Path', 'On the critical path')],
  },
];

function part({ name, label, kept, columns, sortBy, isOpen }) {
  const all = table(name);
  return all.count > 0 && element('details', { open: isOpen && '' },
    element('summary', label),
    dataTable({ label, rows: all.rows, columns: [deviceColumn, ...columns], sortBy, pageSize: 12 }).node,
    leftOut(all, kept, name));
}

function render() {
  return [
    table('core_utilisation').rows.filter((row) => row.Type in KINDS).map(kindSplit),
    TABLES.map(part),
    note('The swimlanes are in the timeline: export with ', element('code', '--format perfetto'), '.'),
  ];
}

export default { id: 'cores', title: 'Inside the kernel', tab: 'Cores', render };
