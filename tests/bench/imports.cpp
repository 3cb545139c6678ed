// Measures the export of a large table and a large trace, against the usual ways of only reading them.
// NPUPIPE_BENCH_PYTHON names a Python that has pandas.
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "bench/loads.hpp"
#include "bench/sections.hpp"
#include "bench/table.hpp"

namespace npupipe::test {
namespace {

namespace fs = std::filesystem;

/// Takes many small pieces of text for a file.
class LoadFile {
public:
    explicit LoadFile(const fs::path& path) : file_{path, std::ios::binary} {
        file_.exceptions(std::ios::failbit | std::ios::badbit);
    }

    template <class... Values>
    void print(fmt::format_string<Values...> format, Values&&... values) {
        fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
        if (text_.size() > 1 << 20) write_held();
    }

    void close() {
        write_held();
        file_.close();
        ::sync();  // or the kernel would be writing it out during the measurement
    }

private:
    void write_held() {
        file_.write(text_.data(), static_cast<std::streamsize>(text_.size()));
        text_.clear();
    }

    std::ofstream file_;
    fmt::memory_buffer text_;
};

constexpr std::array<std::string_view, 8> load_types{"MatMulV2", "Add",       "Cast",   "RmsNorm",
                                                     "Mul",      "Transpose", "SwiGlu", "Slice"};
constexpr std::int64_t kernels_in_step = 2000;

/// The kernel of this number in a made-up model, in which one starts every 40 µs.
struct LoadKernel {
    explicit LoadKernel(std::int64_t number)
        : place{number % kernels_in_step * 7919 % 97},
          type{load_types[place % load_types.size()]},
          start_us{1'780'000'000'000'000 + 40 * number},
          ns{2000 + 300 * place + number * 7919 % 500} {}

    std::int64_t place;
    std::string_view type;
    std::int64_t start_us;
    std::int64_t ns;
};

/// With the 47 columns of level 1 and the pipes' counters.
void write_table(const fs::path& path, std::int64_t rows) {
    LoadFile file{path};
    file.print(
        "{}",
        "Step Id,Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,Start Time(us),Duration(us),"
        "Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,Input Shapes,Input Data Types,Input Formats,Output Shapes,"
        "Output Data Types,Output Formats,Context ID,aicore_time(us),aic_total_cycles,aic_mac_time(us),aic_mac_ratio,"
        "aic_scalar_time(us),aic_scalar_ratio,aic_mte1_time(us),aic_mte1_ratio,aic_mte2_time(us),aic_mte2_ratio,"
        "aic_fixpipe_time(us),aic_fixpipe_ratio,aic_icache_miss_rate,aiv_time(us),aiv_total_cycles,aiv_vec_time(us),"
        "aiv_vec_ratio,aiv_scalar_time(us),aiv_scalar_ratio,aiv_mte2_time(us),aiv_mte2_ratio,aiv_mte3_time(us),"
        "aiv_mte3_ratio,aiv_icache_miss_rate,cube_utilization(%)\r\n");
    for (std::int64_t i = 0; i < rows; ++i) {
        const LoadKernel kernel{i};
        file.print(
            R"({0},0,4294967295,{1},2,aclnn{2}_{2}AiCore_{2},{2},dynamic,AI_VECTOR_CORE,{3}.{4:03})"
            "\t"
            R"(,{5}.{4:03},9.{4:03}000,40,0,NO,"""1,4096,{6};{6}""",DT_BF16;DT_BF16,ND;ND,"""1,4096,{6}""",DT_BF16,ND,N/A,)"
            "0.0,0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,{5}.{7},{8},1.{7},0.{7},0.{4},0.1{9},1.{4},0.7{9},0.{7},"
            "0.2{9},0.0{9},0.000\r\n",
            i / kernels_in_step, i % 65536, kernel.type, kernel.start_us, kernel.ns % 1000, kernel.ns / 1000,
            64 * (kernel.place + 1), 100 + i * 31 % 900, 72 * kernel.ns, i % 89);
    }
    file.close();
}

/// As torch_npu writes it at level 1: one kind of event after another, each over the whole run. It takes about 2.3 kB
/// for each kernel.
void write_trace(const fs::path& path, std::int64_t kernels) {
    LoadFile file{path};
    const auto for_each = [&](auto print) {
        for (std::int64_t i = 0; i < kernels; ++i) print(i, LoadKernel{i});
    };
    file.print("[");
    for_each([&](std::int64_t i, const LoadKernel& k) {
        constexpr std::string_view head = R"({"ph": "X", "pid": 59186, "tid": 59186, "cat": "cpu_op", )";
        if (i % kernels_in_step == 0) {
            file.print(R"({}"name": "ProfilerStep#{}", "ts": "{}.000", "dur": {}, "args": {{}}}}, )", head,
                       i / kernels_in_step, k.start_us - 39, 40 * kernels_in_step - 1);
        }
        file.print(
            R"({}"name": "aten::{}", "ts": "{}.830", "dur": 17.48, "args": {{"Sequence number": -1, "Fwd thread id": 0, )"
            R"("Input Dims": "4096,{};\r\n", "Input type": "float;\r\nScalar"}}}}, )",
            head, k.type, k.start_us - 38, k.place);
    });
    for (const bool is_dequeue : {true, false}) {
        for_each([&](std::int64_t i, const LoadKernel& k) {
            file.print(
                R"({{"ph": "X", "name": "{0}@aclnn{1}", "pid": 59186, "tid": {2}, "ts": "{3}.590", "dur": 9.29, "cat": "{4}", )"
                R"("args": {{"correlation_id": {5}}}}}, {{"ph": "{6}", "bp": "e", "name": "enqueue_to_dequeue", "id": {5}, )"
                R"("pid": 59186, "tid": {2}, "ts": "{3}.590", "cat": "async_task_queue"}}, )",
                is_dequeue ? "Dequeue" : "Enqueue", k.type, is_dequeue ? 59239 : 59186,
                k.start_us - (is_dequeue ? 18 : 32), is_dequeue ? "dequeue" : "enqueue", i, is_dequeue ? 'f' : 's');
        });
    }
    for_each([&](std::int64_t i, const LoadKernel& k) {
        file.print(
            R"({{"name": "aclnn{0}_{0}AiCore_{0}", "pid": 60606880, "tid": 46, "ts": "{1}.030", "dur": {2}.{3:03}, "ph": "X", )"
            R"("args": {{"Model Id": 4294967295, "Task Type": "AI_VECTOR_CORE", "Physic Stream Id": 46, "Task Id": {4}, )"
            R"("Batch Id": 0, "Subtask Id": 4294967295, "connection_id": {5}}}}}, {{"name": "HostToDevice{6}", "pid": 60606880, )"
            R"("tid": 46, "ph": "f", "cat": "HostToDevice", "id": "{6}", "ts": "{1}.030", "bp": "e"}}, )",
            k.type, k.start_us, k.ns / 1000, k.ns % 1000, i % 65536, 2 * i, 2 * i << 32);
    });
    for_each([&](std::int64_t i, const LoadKernel& k) {
        file.print(
            R"({{"name": "Node@launch", "pid": 60606719, "tid": 59239, "ts": "{1}.670", "dur": 5.2, "ph": "X", "args": )"
            R"({{"Thread Id": 59239, "Mode": "launch", "level": "node", "id": "0", "item_id": "aclnn{0}_{0}AiCore_{0}", "connection_id": {3}}}}}, )"
            R"({{"name": "AscendCL@aclnn{0}", "pid": 60606719, "tid": 59239, "ts": "{2}.970", "dur": 7.39, "ph": "X", "args": )"
            R"({{"Thread Id": 59239, "Mode": "ACL_NN", "level": "acl", "id": "aclnn{0}", "item_id": "0", "connection_id": {4}}}}}, )",
            k.type, k.start_us - 16, k.start_us - 18, 2 * i, 2 * i + 1);
    });
    for_each([&](std::int64_t i, const LoadKernel& k) {
        file.print(
            R"({{"name": "HostToDevice{0}", "pid": 60606719, "tid": 59239, "ph": "s", "cat": "HostToDevice", "id": "{0}", "ts": "{1}.670"}}, )",
            2 * i << 32, k.start_us - 16);
    });
    for_each([&](std::int64_t /*i*/, const LoadKernel& k) {
        file.print(
            R"({{"name": "Computing", "pid": 60607424, "tid": 2, "ts": "{}.030", "dur": {}.5, "ph": "X", "args": {{}}}}, )"
            R"({{"name": "Free", "pid": 60607424, "tid": 3, "ts": "{}.530", "dur": {}.5, "ph": "X", "args": {{}}}}, )",
            k.start_us, k.ns / 1000, k.start_us + k.ns / 1000, 39 - k.ns / 1000);
    });
    for_each([&](std::int64_t /*i*/, const LoadKernel& k) {
        file.print(
            R"({{"ph": "s", "bp": "e", "name": "torch_to_npu", "id": {0}030, "pid": 59186, "tid": 59186, "ts": "{1}.830", "cat": "async_npu"}}, )"
            R"({{"ph": "f", "bp": "e", "name": "torch_to_npu", "id": {0}030, "pid": 60606880, "tid": 46, "ts": "{0}.030", "cat": "async_npu"}}, )",
            k.start_us, k.start_us - 38);
    });
    file.print("{}",
               R"({"name": "process_labels", "pid": 60606880, "tid": 0, "ph": "M", "args": {"labels": "NPU 0"}}])");
    file.close();
}

struct ImportLoad {
    std::string file;
    void (*write)(const fs::path&, std::int64_t);
    std::int64_t kernels;
    std::string peer;
    std::string module;
    std::string call;  ///< it reads the file `path`
    double target;
};

/// Only the call is timed, without Python's start, its imports and its freeing of the result.
double python_seconds(const fs::path& python, const ImportLoad& load, const fs::path& path) {
    const std::string script = fmt::format(
        "import os, sys, time, {}\npath = sys.argv[1]\nstart = time.perf_counter()\nresult = {}\n"
        "print(time.perf_counter() - start, flush=True)\nos._exit(0)",
        load.module, load.call);
    const Outcome outcome = Process{{{python, "-c", script, path}}}.wait();
    if (outcome.status != 0) throw std::runtime_error(load.peer + " failed: " + outcome.err);
    return std::stod(outcome.out);
}

void measure_import(const ImportLoad& load) {
    const TempDir dir;
    const fs::path path = dir / load.file;
    load.write(path, load.kernels);
    const std::string work =
        fmt::format("{} of {} kernels and {} MB", load.file, load.kernels, fs::file_size(path) / 1'000'000);
    const Cost own = export_cost(path, {}, 3);
    Row speed{work + " to `csv`", {own.seconds, "s"}};
    if (const std::optional<fs::path> python = folder_in("NPUPIPE_BENCH_PYTHON")) {
        speed = {speed.work,
                 speed.own,
                 load.peer,
                 best_of(2, [&] { return python_seconds(*python, load, path); }),
                 at_least(load.target),
                 true};
    }
    print(speed);
    print({"Its memory", {own.peak_mib, "MiB"}, "", 0, at_most(256)});
    load.write(path, 10 * load.kernels);
    print({"Its memory at ten times the size",
           {export_cost(path, {}, 1).peak_mib, "MiB"},
           "At the first size",
           own.peak_mib,
           at_most(1.1)});
}

}  // namespace

void measure_imports() {
    if (!folder_in("NPUPIPE_BENCH_PYTHON"))
        fmt::print(stderr, "NPUPIPE_BENCH_PYTHON is not set: pandas and json.load are left out\n");
    measure_import(
        {"kernel_details.csv", write_table, 1'000'000, "pandas.read_csv", "pandas", "pandas.read_csv(path)", 3});
    measure_import({"trace_view.json", write_trace, 440'000, "json.load", "json", "json.load(open(path))", 8});
}

}  // namespace npupipe::test
