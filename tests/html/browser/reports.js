// Makes reports with the built program, and reads the CSV files beside them.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const project = fileURLToPath(new URL('../../..', import.meta.url));

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'npupipe-test-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

export const newFolder = () => fs.mkdtempSync(path.join(scratch, 'run-'));

/** Returns the path of a new file with this text. */
export function saved(name, text) {
  const file = path.join(newFolder(), name);
  fs.writeFileSync(file, text);
  return file;
}

export const npupipe = (...words) => execFileSync(path.join(project, 'build/npupipe'), words, { stdio: 'pipe' });

/** Takes the text of a scenario file, and returns the folder with all that the simulator wrote. */
export function simulateJob(scenario) {
  const folder = newFolder();
  const file = path.join(newFolder(), 'scenario.yaml');
  fs.writeFileSync(file, scenario);
  npupipe('sim', '-o', folder, '--scenario', file);
  return folder;
}

/** The same for one process. It returns the PROF_* folder. */
export function simulate(scenario) {
  const folder = simulateJob(scenario);
  return path.join(folder, fs.readdirSync(folder).find((name) => name.startsWith('PROF_')));
}

export const scenario = (name) => fs.readFileSync(path.join(project, 'configs/scenarios', `${name}.yaml`), 'utf8');

/** Returns the folder of the report and the tables. */
export function exported(capture, ...flags) {
  const folder = newFolder();
  npupipe('export', capture, '-o', folder, '--format', 'csv,html', ...flags);
  return folder;
}

/** Rows as objects by header. A table without rows has no file. */
export function csv(folder, name) {
  const file = path.join(folder, `${name}.csv`);
  if (!fs.existsSync(file)) return [];
  const cellsOf = (line) => [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/g)]
    .map(([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain.trim());
  const [headers, ...rows] = fs.readFileSync(file, 'utf8').trimEnd().split('\n').map(cellsOf);
  return rows.map((cells) => Object.fromEntries(headers.map((header, i) => [header, cells[i]])));
}

/** "1,234.567 µs", or a CSV file's "1234.567", as exact ns. */
export const nsOf = (microseconds) => BigInt(microseconds.replace(/\D/g, ''));

/** "1.50 ms" as ns. */
export function durationOf(text) {
  if (text === '0') return 0;
  const [, number, unit] = /([\d,.]+)\s(ns|µs|ms|s)/.exec(text);
  return Number(number.replaceAll(',', '')) * { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 }[unit];
}
