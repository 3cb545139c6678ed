// Perfetto's own trace processor loads each kind of timeline. `make test-perfetto` runs this.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const test = require("node:test");

const { load } = require("./trace_processor.js");

const project = path.join(__dirname, "../../..");
const processor = process.env.NPUPIPE_TEST_TRACE_PROCESSOR;
const captures = process.env.NPUPIPE_TEST_DATA;
const profiles = process.env.NPUPIPE_TEST_PROFILES;
assert.ok(processor, "NPUPIPE_TEST_TRACE_PROCESSOR must name the folder that holds trace_processor.wasm");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "npupipe-test-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
const newFolder = () => fs.mkdtempSync(path.join(scratch, "run-"));
const npupipe = (...words) => execFileSync(path.join(project, "build/npupipe"), words, { stdio: "pipe" });

function simulate(scenario) {
  const folder = path.join(newFolder(), "run_ascend_pt");
  npupipe("sim", "-o", folder, "--tasks", "1500", "--scenario", path.join(project, `configs/scenarios/${scenario}.yaml`));
  return folder;
}

/** What the processor made of a file. */
async function loaded(file) {
  const query = await load(processor, file);
  const count = (table) => Number(query(`select cast(count(*) as text) from ${table}`)[0]);
  const errors = query("select name || ': ' || value from stats where severity != 'info' and value > 0");
  return { errors, slices: count("slice"), arrows: count("flow") };
}

/** What it should make of these trace events. */
function expected(events) {
  const count = (phase) => events.filter((event) => event.ph === phase).length;
  assert.ok(count("X") > 0);
  return { errors: [], slices: count("X"), arrows: count("f") };
}

const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

async function checkExport(input, ...flags) {
  const out = newFolder();
  npupipe("export", input, "-o", out, "--format", "perfetto,chrome", ...flags);
  const wanted = expected(readJson(path.join(out, "trace.json")).traceEvents);
  for (const file of ["trace.json", "trace.pftrace"]) assert.deepEqual(await loaded(path.join(out, file)), wanted, file);
}

function analysed(folder) {
  npupipe("analyse", folder, "--types", "text");
  const file = path.join(folder, "ASCEND_PROFILER_OUTPUT/trace_view.json");
  return file;
}

test("a trace with two arrows of one id has errors", async () => {
  const file = path.join(newFolder(), "trace.json");
  const event = (ph, ts) => ({ ph, ts, dur: 10, id: 1, name: "name", cat: "category", pid: 1, tid: 1 });
  fs.writeFileSync(file, JSON.stringify([event("X", 0), event("s", 1), event("s", 2)]));
  assert.deepEqual((await loaded(file)).errors, ["flow_duplicate_id: 1"]);
});

for (const scenario of ["pytorch", "training", "ffts_xpu", "faulty"]) {
  test(`export of the scenario ${scenario}`, () => checkExport(simulate(scenario)));
}
test("export of some steps of a PyTorch run", () => checkExport(simulate("pytorch"), "--steps", "2-3"));
test("export of a real capture", { skip: !captures }, () => checkExport(path.join(captures, "910_93-torch-qwen/raw")));
test("export of a real timeline of torch_npu's", { skip: !profiles }, () =>
  checkExport(path.join(profiles, "two-ranks-text-level2/rank0_ascend_pt")));

for (const scenario of ["pytorch", "training"]) {
  test(`analyse of the scenario ${scenario}`, async () => {
    const file = analysed(simulate(scenario));
    const [found, wanted] = [await loaded(file), expected(readJson(file))];
    assert.deepEqual([found.errors, found.slices], [[], wanted.slices]);
    // The arrows between two iterations have no event that ends them, so `expected` does not count them.
    assert.ok(found.arrows >= wanted.arrows);
  });
}
// At level 0, torch_npu leaves the calls out but keeps the arrows that start at them. Perfetto drops those arrows.
test("analyse of a real capture at level 0", { skip: !captures || !profiles }, async () => {
  const folder = path.join(newFolder(), "run_ascend_pt");
  fs.cpSync(path.join(captures, "910_93-torch-qwen/raw"), folder, { recursive: true });
  execFileSync("chmod", ["-R", "u+w", folder]);
  fs.copyFileSync(path.join(profiles, "qwen-eager_ascend_pt/profiler_info.json"), path.join(folder, "profiler_info.json"));
  const real = path.join(profiles, "qwen-eager_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json");
  assert.deepEqual(await loaded(analysed(folder)), await loaded(real));
});
