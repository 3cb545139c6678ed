// Drives Perfetto's trace processor. It is the WebAssembly build from Perfetto's own user interface, which expects to
// run in a browser's worker and to be sent the messages of protos/perfetto/trace_processor/trace_processor.proto.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const timers = require("node:timers/promises");
const vm = require("node:vm");

const method = { appendTraceData: 1, finalizeTraceData: 2, query: 3 };
const rpc = { request: 2, fatalError: 5, traceData: 101, queryArguments: 103, appendResult: 201, queryResult: 203 };
const errorField = 2;

function varint(value) {
  const bytes = [];
  for (; value >= 128; value >>>= 7) bytes.push((value & 127) | 128);
  return Buffer.from([...bytes, value]);
}

function bytesField(number, bytes) {
  return Buffer.concat([varint(number * 8 + 2), varint(bytes.length), bytes]);
}

/** The values of a message's field of bytes. The replies have no fields of fixed size. */
function valuesOf(message, number) {
  const values = [];
  let at = 0;
  const readVarint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (message[at] & 127) * scale;
      if (!(message[at++] >= 128)) return value;
    }
  };
  while (at < message.length) {
    const tag = readVarint();
    const size = readVarint();
    if (tag % 8 !== 2) continue;
    if (tag >> 3 === number) values.push(message.subarray(at, at + size));
    at += size;
  }
  return values;
}

const valuesAt = (messages, ...numbers) =>
  numbers.reduce((found, number) => found.flatMap((message) => valuesOf(message, number)), messages);

/** Starts a new processor, and returns a function that sends it one request and gives its replies. */
async function start(folder) {
  const worker = {
    console: { log() {}, warn() {}, error: console.error },
    location: { href: "" },
    importScripts() {},
    // It loads its WebAssembly with one synchronous request.
    XMLHttpRequest: class {
      open(_method, name) {
        this.response = fs.readFileSync(path.join(folder, name));
      }
      send() {}
    },
    Uint8Array,
    TextDecoder,
    performance,
    setTimeout,
  };
  worker.self = worker;
  vm.runInNewContext(fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8"), worker);
  await timers.setTimeout(); // it sets itself up once its promises have settled

  const received = [];
  const port = { postMessage: (bytes) => received.push(bytes) };
  worker.onmessage({ data: port });
  return (request, argument = Buffer.alloc(0)) => {
    port.onmessage({ data: bytesField(1, Buffer.concat([varint(rpc.request * 8), varint(request), argument])) });
    const replies = valuesOf(Buffer.concat(received.splice(0)), 1);
    const errors = [
      ...valuesAt(replies, rpc.fatalError),
      ...valuesAt(replies, rpc.appendResult, errorField),
      ...valuesAt(replies, rpc.queryResult, errorField),
    ];
    if (errors.length > 0) throw new Error(errors.join("; "));
    return replies;
  };
}

/** Loads a trace. Returns a function that runs a query of one text column, and gives its rows. */
async function load(folder, file) {
  const call = await start(folder);
  call(method.appendTraceData, bytesField(rpc.traceData, fs.readFileSync(file)));
  call(method.finalizeTraceData);
  return (sql) => {
    const replies = call(method.query, bytesField(rpc.queryArguments, bytesField(1, Buffer.from(sql))));
    const [batch, stringCells] = [3, 5];
    return valuesAt(replies, rpc.queryResult, batch, stringCells).join("").split("\0").slice(0, -1);
  };
}

module.exports = { load };
