// Ties tasks to operators, from files that the tests write: by hand, and from a real run's timeline.
#include "torch/torch_links.hpp"

#include <fmt/core.h>

#include <boost/json.hpp>
#include <cmath>
#include <set>

#include "support/csv.hpp"
#include "torch_bytes.hpp"

namespace npupipe::actors::torch_bytes {
namespace {

using testing::ElementsAre;

class TorchLinksTest : public Framework {
protected:
    using Row = ReadFolder::Row;
    enum Column : std::uint8_t { host_self, host_total, device_self, device_total };

    std::int64_t total(std::string_view name, Column column) const {
        std::int64_t ns = 0;
        for (const Row& row : rows) ns += row.first == name ? row.second[column] : 0;
        return ns;
    }

    CaptureInfo& capture = got.capture;
    std::vector<Row>& rows = got.rows;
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
    add_operator(142, 146, "aten::record_stream", 7);
    add_operator(150, 160, "aten::pin_memory", 8);
    add_operator(100, 200, "train_step");
    add_task(125, 40, 7);
    add_task(155, 3, 8);
    link();
    EXPECT_EQ(total("train_step", device_total), 40);
    EXPECT_EQ(total("train_step", host_self), 100 - 1 - 30 - 4);
}

TEST_F(TorchLinksTest, EachOfTheTwoFilesShowsThatTheOtherWasCutBetweenRecords) {
    for (const bool cuts_marks : {false, true}) {
        ranges.clear();
        marks.clear();
        got.tasks->truncate(0);
        for (std::uint64_t id = 0; id < 60; ++id) {
            const std::uint64_t time = 1000 + 100 * id;
            if (id < 30 || cuts_marks) add_operator(time, time + 20, "aclnnAdd");
            if (id < 30 || !cuts_marks)
                marks += enqueue(time + 5, time + 10, id, 9) + dequeue(time + 12, time + 18, id, 5);
            add_task(time + 15, 40, 5);
        }
        link();
        const std::vector<core::Account::Entry> entries = account.settle();
        const auto is_damage = [](const core::Account::Entry& entry) { return entry.reason->name == "file_damaged"; };
        const auto damage = std::find_if(entries.begin(), entries.end(), is_damage);
        ASSERT_NE(damage, entries.end());
        EXPECT_THAT(damage->details, ElementsAre(testing::HasSubstr(cuts_marks ? "op_mark" : "op_range")));
    }
}

TEST_F(TorchLinksTest, OnlyAFileOfTorchNpusThatItDoesNotKnowIsADoubt) {
    files["torch.param_tensor_info"] = files["notes.txt"] = "x";
    link();
    EXPECT_THAT(reasons(), ElementsAre("file_not_needed"));
    files["torch.future"] = "x";
    link();
    EXPECT_THAT(reasons(), testing::Contains("file_not_read"));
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
            const std::string name = is_enqueue ? "any" : text_of(event, "name").substr(sizeof "Dequeue");
            marks_by_time.emplace(start, mark(start, is_enqueue ? enqueue_start : dequeue_start, is_enqueue ? 0 : id,
                                              thread, false, name));
            marks_by_time.emplace(end, mark(end, is_enqueue ? enqueue_end : dequeue_end, id, thread, false, name));
        }
        for (const auto& [end, bytes] : ranges_by_end) ranges += bytes;
        for (const auto& [time, bytes] : marks_by_time) marks += bytes;
    }

    /// The frames are of one thread. A module's number stands in for its address.
    void write_frames(const boost::json::array& events) {
        std::map<std::int64_t, const boost::json::object*> frames;
        for (const boost::json::value& value : events) {
            if (text_of(value.as_object(), "cat") == "python_function")
                frames.emplace(value.at("args").at("Python id").as_int64(), &value.as_object());
        }
        std::string first_frames;
        std::string& calls = files["torch.python_tracer_func"];
        std::vector<std::pair<std::int64_t, std::uint64_t>> open;  // the id and the end of each
        for (const auto& [id, frame] : frames) {
            const std::uint64_t thread = std::stoull(text_of(*frame, "tid"));
            for (; !open.empty() && open.back().first != frame->at("args").at("Python parent id").as_int64();
                 open.pop_back())
                calls += frame_event(open.back().second, thread, 0, python_return);
            std::string name = text_of(*frame, "name");
            if (name.starts_with("nn.Module: "))
                name = fmt::format("{}######{}",
                                   name.substr(sizeof "nn.Module:", name.rfind('_') - sizeof "nn.Module:"), name);
            files["torch.python_tracer_hash"] += item(4, number(id + 1) + item(1, name));
            (id < 6 ? first_frames : calls) +=
                frame_event(ns_of(frame->at("ts")), thread, id + 1, name.starts_with("<built") ? c_call : python_call);
            open.emplace_back(id, ns_of(frame->at("ts")) + ns_of(frame->at("dur")));
        }
        calls += first_frames;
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
    const auto profiles = test::folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    const std::filesystem::path folder = *profiles / GetParam() / "ASCEND_PROFILER_OUTPUT";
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
    EXPECT_GT(got.tasks->size(), 30);
}

TEST_P(RealTimeline, GivesTheSpansAndArrowsThatItShows) {
    const auto profiles = test::folder_in("NPUPIPE_TEST_PROFILES");
    if (!profiles) GTEST_SKIP() << "NPUPIPE_TEST_PROFILES is not set";
    const boost::json::array events =
        boost::json::parse(test::read_file(*profiles / GetParam() / "ASCEND_PROFILER_OUTPUT/trace_view.json"))
            .as_array();
    write_files(events);
    write_frames(events);
    add_tasks(events);
    link();

    // Older releases do not name an enqueue.
    const bool names_enqueues = std::string_view{GetParam()}.starts_with("cann91");
    std::multiset<std::string> expected;
    for (const boost::json::value& value : events) {
        const boost::json::object& event = value.as_object();
        const std::string category = text_of(event, "cat");
        const std::string thread = text_of(event, "tid");
        if (category == "async_npu" && text_of(event, "ph") == "s")
            expected.insert(fmt::format("arrow {} {}", thread, ns_of(event.at("ts"))));
        if (category != "cpu_op" && category != "python_function" && !category.ends_with("queue")) continue;
        if (text_of(event, "ph") != "X") continue;
        const boost::json::object& arguments = event.at("args").as_object();
        expected.insert(fmt::format("{} {} {} {} {}{} {}", text_of(event, "name"), thread, ns_of(event.at("ts")),
                                    ns_of(event.at("dur")), text_of(arguments, "correlation_id"),
                                    text_of(arguments, "Python id"), text_of(arguments, "Python parent id")));
    }
    std::multiset<std::string> found;
    for (std::size_t i = 0; i < got.tasks->size(); ++i) {
        const npupipe_framework& link = framework(i);
        const bool is_queued = link.call_thread != got.tasks->records<TickTask>()[i].task.thread;
        if (link.op_id != 0 && is_queued) found.insert(fmt::format("arrow {} {}", link.call_thread, link.op_start_ns));
    }
    for (const ReadFolder::KeptSpan& kept : got.spans) {
        const bool is_frame = kept.level() == "python";
        const std::string name = kept.name().starts_with("Enqueue") && !names_enqueues ? "Enqueue" : kept.name();
        found.insert(fmt::format("{} {} {} {} {} {}", name, kept.span.thread, kept.span.start_ns,
                                 kept.span.end_ns - kept.span.start_ns,
                                 is_frame || kept.level() == "queue" ? std::to_string(kept.detail.id) : "",
                                 is_frame ? std::to_string(kept.detail.parent_id) : ""));
    }
    std::vector<std::string> differences;
    std::set_symmetric_difference(found.begin(), found.end(), expected.begin(), expected.end(),
                                  std::back_inserter(differences));
    EXPECT_THAT(differences, testing::IsEmpty());
    EXPECT_GT(got.spans_at("python").size(), 800);
}

INSTANTIATE_TEST_SUITE_P(OfEachProfile, RealTimeline,
                         testing::Values("cann91_ascend_pt", "two-ranks-text-level2/rank0_ascend_pt",
                                         "two-ranks-text-level2/rank1_ascend_pt"));

}  // namespace
}  // namespace npupipe::actors::torch_bytes
