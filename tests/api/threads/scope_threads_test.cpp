// The host scope profiler, while threads come and go, features switch, and pipelines start and stop.
#include <gtest/gtest.h>
#include <npupipe/scope_reports.hpp>

#include <atomic>
#include <latch>
#include <map>
#include <thread>

#include "api/recorded.hpp"
#include "support/ledger.hpp"

namespace npupipe::test {
namespace {

using namespace std::chrono_literals;
using namespace scopes;

const Type outer_type{"Outer", Launching::yes};
const Type inner_type{"Inner"};

constexpr int thread_count = 4;

/// Calls `work(index)` on several threads at once, and returns when all have ended.
template <class Work>
void in_parallel(const Work& work) {
    std::latch ready{thread_count};
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int i = 0; i < thread_count; ++i) {
        threads.emplace_back([&, i] {
            ready.arrive_and_wait();
            work(i);
        });
    }
}

std::uint64_t lost(Report report, const std::string& reason) { return report.lost[reason]; }

TEST(ScopeThreads, EachThreadsScopesArriveOnceAndInOrder) {
    constexpr std::size_t rounds = 5000;
    Recorded run{{{"poll", 100us}}};
    run.pipeline.start();
    in_parallel([&](int index) {
        for (std::size_t i = 0; i < rounds; ++i) {
            const Scope outer{outer_type, std::to_string(i)};
            const Scope inner{inner_type};
            if (index == 0 && i % 1000 == 0) run.pipeline.flush();
        }
    });
    EXPECT_EQ(run.finish().warnings, std::vector<std::string>{});

    std::map<std::uint32_t, std::vector<KeptSpan>> by_thread;
    for (const KeptSpan& span : run.spans) by_thread[span.thread].push_back(span);
    ASSERT_EQ(by_thread.size(), thread_count);
    for (const auto& [thread, spans] : by_thread) {
        ASSERT_EQ(spans.size(), 2 * rounds);
        for (std::size_t i = 0; i < rounds; ++i) {
            const KeptSpan& inner = spans[2 * i];
            const KeptSpan& outer = spans[2 * i + 1];
            ASSERT_EQ(outer.item, std::to_string(i));
            ASSERT_TRUE(outer.start_ns <= inner.start_ns && inner.end_ns <= outer.end_ns);
        }
    }
}

/// Checks rows whose name is as long as their graph id says, in the letter that their model id says.
struct RowChecker final : SpanKeeper {
    std::uint64_t rows = 0;
    std::uint64_t torn = 0;

    void on_table(Table table) override {
        for (std::size_t i = 0; i < table.row_count(); ++i, ++rows) {
            const auto row = table.row(i).last(3);
            const std::string expected(row[0].value.integer, static_cast<char>(row[1].value.integer));
            torn += to_string_view(row[2].value.text) == expected ? 0 : 1;
        }
    }
};

TEST(ScopeThreads, SmallBuffersWrapWithoutTearingAndEveryRecordIsDeliveredOrCounted) {
    constexpr std::uint32_t rounds = 10'000;
    const auto checker = std::make_shared<RowChecker>();
    Pipeline pipeline{recording({{"thread_kib", 16}, {"poll", 100us}}).add_sink("check", checker, {"scopes"}), 2};
    pipeline.start();
    in_parallel([&](int /*index*/) {
        for (std::uint32_t i = 0; i < rounds; ++i) {
            const Scope scope{inner_type};
            const std::string name(1 + i % 301, static_cast<char>('a' + i % 26));
            report(GraphInfo{1 + i % 301, 'a' + i % 26, name});
            if (i % 500 == 0) pipeline.flush();
        }
    });
    const Report report = stop_and_wait(pipeline);
    EXPECT_EQ(checker->spans.size() + lost(report, "scope_dropped"), thread_count * rounds);
    EXPECT_EQ(checker->rows + lost(report, "report_dropped"), thread_count * rounds);
    EXPECT_GT(checker->rows, 4000);  // many laps of each ring
    EXPECT_EQ(checker->torn, 0);
    EXPECT_TRUE(balances(report));
}

TEST(ScopeThreads, AStuckSinkDoesNotBlockTheThreads) {
    struct Stuck final : SpanKeeper {
        std::latch entered{1};
        std::latch released{1};

        void on_spans(Batch<Span> batch) override {
            if (spans.empty()) entered.count_down();
            released.wait();
            SpanKeeper::on_spans(batch);
        }
    };
    constexpr std::size_t rounds = 20'000;
    const auto stuck = std::make_shared<Stuck>();
    Pipeline pipeline{recording({{"thread_kib", 16}}).add_sink("stuck", stuck, {"scopes"}, {{"buffer.batches", 1}}), 2};
    pipeline.start();
    instant(inner_type);
    stuck->entered.wait();
    in_parallel([](int /*index*/) {
        for (std::size_t i = 0; i < rounds; ++i) const Scope scope{inner_type};
    });
    stuck->released.count_down();
    const std::uint64_t dropped = lost(stop_and_wait(pipeline), "scope_dropped");
    EXPECT_GT(dropped, rounds);
    EXPECT_EQ(stuck->spans.size() + dropped, 1 + thread_count * rounds);
}

TEST(ScopeThreads, AfterABurstTheSourceLooksAgainBeforeItsPoll) {
    struct Counter final : Sink {
        std::atomic<std::size_t> count{0};

        void on_spans(Batch<Span> batch) override { count += batch.size(); }
    };
    constexpr std::size_t burst = 5000;
    const auto counter = std::make_shared<Counter>();
    Pipeline pipeline{recording({{"poll", 1h}}).add_sink("count", counter, {"scopes"}), 2};
    const auto arrives = [&](std::size_t count) {
        for (int i = 0; i < 60'000 && counter->count < count; ++i) std::this_thread::sleep_for(1ms);
        return counter->count == count;
    };
    for (std::size_t i = 0; i < burst; ++i) instant(inner_type);
    pipeline.start();
    ASSERT_TRUE(arrives(burst));
    std::this_thread::sleep_for(5ms);  // so that the source is likely to be asleep
    instant(inner_type);
    EXPECT_TRUE(arrives(burst + 1));
}

TEST(ScopeThreads, RecordingsAndFeaturesComeAndGoUnderBusyThreads) {
    std::atomic<bool> is_over{false};
    std::atomic<std::uint64_t> recorded{0};
    const std::jthread busy{[&] {
        in_parallel([&](int index) {
            while (!is_over) {
                {
                    const Scope scope{inner_type, "busy"};
                    if (index == 0) disable(Feature::marks);
                    instant(outer_type);
                    if (index == 0) enable(Feature::marks);
                    recorded += scope.is_recording() ? 1 : 0;
                }
                std::this_thread::yield();
            }
        });
    }};
    for (int round = 0; round < 30; ++round) {
        const std::int64_t began_ns =
            std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count();
        Recorded run{{{"thread_kib", 16}, {"poll", 100us}}};
        run.pipeline.start();
        for (const std::uint64_t enough = recorded + 50; recorded < enough;) std::this_thread::yield();
        if (round % 3 == 0) continue;  // abandons it
        if (round % 3 == 1) end_recording();
        EXPECT_TRUE(balances(run.finish()));
        EXPECT_FALSE(run.spans.empty());
        for (const KeptSpan& span : run.spans) {
            EXPECT_TRUE(span.start_ns > began_ns - 1'000'000'000 && span.start_ns <= span.end_ns);
        }
    }
    is_over = true;
}

TEST(ScopeThreads, AThreadsLastScopesSurviveItAndAScopeMayCloseOnAnother) {
    struct RecordsAsItEnds {
        ~RecordsAsItEnds() { const Scope scope{inner_type, "thread-local destructor"}; }
    };
    Recorded run{{{"poll", 100us}}};
    run.pipeline.start();
    for (int i = 0; i < 50; ++i) {
        auto handed_over = std::make_unique<Scope>(outer_type);
        std::thread{[&] {
            thread_local const RecordsAsItEnds last;
            handed_over.reset();
        }}.join();
    }
    EXPECT_EQ(run.finish().warnings, std::vector<std::string>{});
    EXPECT_EQ(run.spans.size(), 100);
}

TEST(ScopeThreads, ThreadsThatRegisterTheSameTextGetTheSameName) {
    std::vector<std::vector<Name>> names(thread_count);
    in_parallel([&](int index) {
        for (int i = 0; i < 20'000; ++i) names[index].emplace_back("contested " + std::to_string(i));
    });
    for (const std::vector<Name>& own : names) EXPECT_TRUE(own == names[0]);
    EXPECT_EQ(names[0][123].text(), "contested 123");
}

}  // namespace
}  // namespace npupipe::test
