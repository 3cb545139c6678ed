// Ties tasks to operators, from files that the tests write: by hand, and from a real run's timeline.
#include "torch/torch_links.hpp"

#include <boost/json.hpp>
#include <cmath>
#include <cstdlib>

#include "support/csv.hpp"
#include "torch_bytes.hpp"

namespace npupipe::actors::torch_bytes {
namespace {

using testing::ElementsAre;

class TorchLinksTest : public Files, private core::Outlet {
protected:
    /// A row's name, and its six times in ns.
    using Row = std::pair<std::string, std::array<std::int64_t, 6>>;
    enum Column : std::uint8_t { host_self, host_total, device_self, device_total };

    void add_operator(std::uint64_t start, std::uint64_t end, const std::string& name, std::uint64_t thread = 9,
                      const std::string& shapes = "") {
        ranges += range(start, end, thread, item(2, name) + (shapes.empty() ? "" : item(4, shapes)));
    }

    npupipe_task& add_task(std::uint64_t launch, std::uint64_t length, std::uint32_t thread = 9,
                           const char* host_type = nullptr) {
        const std::uint32_t flags = host_type == nullptr ? std::uint32_t{NPUPIPE_TASK_OPERATOR} : 0U;
        TickTask& task = tasks->append(TickTask{{.flags = flags | NPUPIPE_TASK_PRIMARY, .thread = thread}});
        if (host_type != nullptr) task.task.host_type = words.intern(host_type);
        task.set_times(Ticks{launch + 5}, Ticks{launch + 5 + length}, Ticks{launch});
        return task.task;
    }

    void link() {
        std::filesystem::create_directory(dir / "FRAMEWORK");
        test::write_file(dir / "FRAMEWORK/torch.op_range", ranges);
        test::write_file(dir / "FRAMEWORK/torch.op_mark", marks);
        capture.torch_folder = dir.path();
        TorchLinks links{capture, words, Files::account};
        links.link(*tasks);
        while (links.operators().drain()) continue;
        links.operators().emit(*this, true);
    }

    const npupipe_framework& framework(std::size_t task) { return *tasks->records<TickTask>()[task].task.framework; }

    std::int64_t total(std::string_view name, Column column) const {
        std::int64_t ns = 0;
        for (const Row& row : rows) ns += row.first == name ? row.second[column] : 0;
        return ns;
    }

    core::Names words;
    core::BatchPool batches;
    core::BatchRef tasks = batches.make<TickTask>();
    CaptureInfo capture{.devices = {{.id = 0}}};
    std::string ranges;
    std::string marks;
    std::vector<Row> rows;

private:
    void emit(core::BatchRef batch) override {
        if (!batch->holds<npupipe_table>()) return;
        for (const npupipe_table& table : batch->records<npupipe_table>()) {
            for (std::size_t i = 0; i < table.row_count; ++i) {
                const npupipe_cell* cells = table.cells + i * table.column_count;
                Row& row = rows.emplace_back(Row{std::string{core::view(cells[0].value.text)}, {}});
                for (std::size_t k = 0; k < row.second.size(); ++k) row.second[k] = cells[3 + k].value.integer;
            }
        }
    }
    core::Account& account() override { return Files::account; }
    core::Names& names() override { return words; }
    core::BatchPool& pool() override { return batches; }
    bool is_read() const override { return true; }
    void advance(core::Watermark /*time*/) override {}
    void set_progress(std::uint64_t /*done*/, std::uint64_t /*total*/) override {}
    void cut_short() override {}
    void wake_after(std::chrono::nanoseconds /*delay*/) override {}
    std::function<void()> waker() override { return {}; }
};

TEST_F(TorchLinksTest, ATaskIsInTheStepThatQueuedItAndHasItsOperatorsShapes) {
    add_operator(110, 120, "aclnnAdd");
    add_operator(105, 125, "aten::add", 9, "2,3;2,3");
    add_operator(100, 200, "ProfilerStep#1");
    add_operator(200, 400, "ProfilerStep#2");
    marks = enqueue(112, 118, 0, 9) + dequeue(300, 310, 0, 5);
    add_task(305, 40, 5);
    link();
    EXPECT_EQ(framework(0).step, 1);
    EXPECT_EQ(core::view(framework(0).op_name), "aclnnAdd");
    EXPECT_EQ(core::view(framework(0).input_shapes), "2,3;2,3");
    EXPECT_THAT(rows, ElementsAre(Row{"aten::add", {10, 20, 0, 40}}, Row{"aclnnAdd", {10, 10, 40, 40}}));
}

TEST_F(TorchLinksTest, TheWaitForAReplayIsNoDeviceTimeButCopiesAndEventsAre) {
    add_operator(100, 200, "decode");
    add_task(110, 1, 9, "MEMCPY_ASYNC");
    add_task(120, 20, 9, "EVENT_WAIT");
    add_task(130, 300, 9, "MODEL_EXECUTE");
    add_task(130, 4000, 9, "MODEL_WAIT_COMPLETE");
    add_task(130, 50000, 9, "NOTIFY_WAIT");
    link();
    EXPECT_EQ(total("decode", device_self), 1 + 20);
}

TEST_F(TorchLinksTest, ARangeGetsADirectLaunchHoweverManyOperatorsEndInBetween) {
    constexpr std::uint64_t end = 200 + 2 * (TorchOperators::look_ahead + 10);
    for (std::uint64_t time = 200; time < end; time += 2) add_operator(time, time + 1, "aten::view");
    add_operator(100, end, "forward");
    add_task(150, 40);
    link();
    EXPECT_EQ(total("forward", device_self), 40);
    EXPECT_THAT(reasons(), testing::IsEmpty());
}

TEST_F(TorchLinksTest, AKernelOutsideAnyOperatorIsCounted) {
    add_operator(100, 200, "aten::add");
    add_task(250, 40);
    link();
    EXPECT_THAT(reasons(), ElementsAre("torch_op_missing"));
}

TEST_F(TorchLinksTest, TheBackwardPassLiesInTheRangeThatWaitsForItButOtherThreadsDoNot) {
    add_operator(101, 102, "aten::ones_like");
    add_operator(120, 130, "aten::mm", 7);
    add_operator(110, 140, "autograd::engine::evaluate_function: MmBackward0", 7);
    add_operator(150, 160, "aten::pin_memory", 8);
    add_operator(100, 200, "train_step");
    add_task(125, 40, 7);
    add_task(155, 3, 8);
    link();
    EXPECT_EQ(total("train_step", device_total), 40);
    EXPECT_EQ(total("train_step", host_self), 100 - 1 - 30);
}

TEST_F(TorchLinksTest, FindsOutWhichClockTheFilesUseIfNoSettingSays) {
    constexpr std::uint64_t host_hz = 100'000'000;
    constexpr std::int64_t boot_ns = 1'000'000'000'000;
    capture.start_ns = boot_ns;
    capture.host_clock = TickClock{host_hz, Ticks{boot_ns / 10}, boot_ns};
    for (const std::uint64_t ns_per_tick : {1, 10}) {
        ranges.clear();
        rows.clear();
        add_operator(boot_ns / ns_per_tick, (boot_ns + 500) / ns_per_tick, "aten::add");
        link();
        EXPECT_EQ(total("aten::add", host_total), 500);
    }
}

/// No real FRAMEWORK folder is at hand. But torch_npu's timeline shows every record of one, and which launches it
/// counts.
class RealTimeline : public TorchLinksTest, public testing::WithParamInterface<const char*> {
protected:
    /// It may be a string, whose digits a double would not hold.
    static std::uint64_t ns_of(const boost::json::value& us) {
        if (!us.is_string()) return std::llround(us.to_number<double>() * 1000);
        return test::ns_of(us.as_string().c_str()) % 1'000'000'000'000'000;  // a clock is valid for ten years
    }

    static std::string text_of(const boost::json::object& event, const char* key) {
        const boost::json::value* value = event.if_contains(key);
        if (value == nullptr) return "";
        return value->is_string() ? value->as_string().c_str() : boost::json::serialize(*value);
    }

    static std::string place_of(const boost::json::object& event) {
        return text_of(event, "pid") + " " + text_of(event, "tid") + " " + text_of(event, "ts");
    }

    void write_files(const boost::json::array& events) {
        std::multimap<std::uint64_t, std::string> ranges_by_end;
        std::multimap<std::uint64_t, std::string> marks_by_time;
        for (const boost::json::value& value : events) {
            const boost::json::object& event = value.as_object();
            const std::string category = text_of(event, "cat");
            if (category != "cpu_op" && category != "enqueue" && category != "dequeue") continue;
            const std::uint64_t start = ns_of(event.at("ts"));
            const std::uint64_t end = start + ns_of(event.at("dur"));
            const std::uint64_t thread = std::stoull(text_of(event, "tid"));
            if (category == "cpu_op") {
                ranges_by_end.emplace(end, range(start, end, thread, item(2, text_of(event, "name"))));
                continue;
            }
            const auto id = event.at("args").at("correlation_id").to_number<std::uint64_t>();
            const bool is_enqueue = category == "enqueue";
            marks_by_time.emplace(start,
                                  mark(start, is_enqueue ? enqueue_start : dequeue_start, is_enqueue ? 0 : id, thread));
            marks_by_time.emplace(end, mark(end, is_enqueue ? enqueue_end : dequeue_end, id, thread));
        }
        for (const auto& [end, bytes] : ranges_by_end) ranges += bytes;
        for (const auto& [time, bytes] : marks_by_time) marks += bytes;
    }

    void add_tasks(const boost::json::array& events) {
        std::map<std::string, const boost::json::object*> by_place;
        std::map<std::string, const boost::json::object*> launches;
        for (const boost::json::value& value : events) {
            const boost::json::object& event = value.as_object();
            if (text_of(event, "ph") == "X") by_place[place_of(event)] = &event;
            if (text_of(event, "ph") == "s" && text_of(event, "cat") == "HostToDevice")
                launches.emplace(text_of(event, "id"), &event);
        }
        for (const boost::json::value& value : events) {
            const boost::json::object& arrow = value.as_object();
            if (text_of(arrow, "ph") != "f" || text_of(arrow, "cat") != "HostToDevice") continue;
            const auto launch = launches.extract(text_of(arrow, "id"));
            if (!launch) continue;
            add_task(ns_of(launch.mapped()->at("ts")), ns_of(by_place.at(place_of(arrow))->at("dur")),
                     launch.mapped()->at("tid").to_number<std::uint32_t>());
        }
    }
};

TEST_P(RealTimeline, GivesTorchNpusOwnTable) {
    const char* profiles = std::getenv("NPUPIPE_TEST_PROFILES");  // NOLINT(concurrency-mt-unsafe): no thread runs
    if (profiles == nullptr) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    const std::filesystem::path folder = std::filesystem::path{profiles} / GetParam() / "ASCEND_PROFILER_OUTPUT";
    const boost::json::array events = boost::json::parse(test::read_file(folder / "trace_view.json")).as_array();
    write_files(events);
    add_tasks(events);
    link();

    // Its shapes and stacks have a line break after each semicolon.
    std::string table = test::read_file(folder / "operator_details.csv");
    for (std::size_t at = 0; (at = table.find(';', at)) != std::string::npos; ++at) {
        for (std::size_t next = at + 1; table[next] == '\r' || table[next] == '\n'; ++next) table[next] = ' ';
    }
    const auto expected = test::read_csv(test::write_file(dir / "expected.csv", table));
    ASSERT_EQ(rows.size(), expected.size());
    const std::array headers{"Host Self Duration(us)", "Host Total Duration(us)", "Device Self Duration(us)",
                             "Device Total Duration(us)"};
    for (std::size_t i = 0; i < rows.size(); ++i) {
        ASSERT_EQ(rows[i].first, expected[i].at("Name"));
        for (std::size_t k = 0; k < headers.size(); ++k) {
            EXPECT_NEAR(static_cast<double>(rows[i].second[k]) / 1000, std::stod(expected[i].at(headers[k])), 0.05)
                << rows[i].first << ", " << headers[k];
        }
    }
    EXPECT_GT(tasks->size(), 30);
}

INSTANTIATE_TEST_SUITE_P(OfEachProfile, RealTimeline,
                         testing::Values("cann91_ascend_pt", "two-ranks-text-level2/rank0_ascend_pt",
                                         "two-ranks-text-level2/rank1_ascend_pt"));

}  // namespace
}  // namespace npupipe::actors::torch_bytes
