#include "join/event_pairs.hpp"

#include "join_fixture.hpp"

namespace npupipe::actors {
namespace {

class EventPairsTest : public JoinFixture {
protected:
    TickSpan event(const char* name, std::int64_t time_ns, std::uint32_t request = 0, std::uint32_t thread = 1) {
        TickSpan made{{.correlation_id = ++events, .name = names.intern(name), .level = known.model, .thread = thread}};
        made.set_event(ticks_at(time_ns), request);
        return made;
    }

    /// The start and end of the span that an event closes, or zeros.
    std::pair<std::int64_t, std::int64_t> add(TickSpan made) {
        if (!pairs.close(made)) return {};
        return {made.span.start_ns, made.span.end_ns};
    }

    EventPairs pairs{account};
    std::uint64_t events = 0;
};

TEST_F(EventPairsTest, PairsEventsOfOneThreadAndRequestInEitherOrder) {
    EXPECT_THAT(add(event("ModelExecute", 300, 1)), testing::Pair(0, 0));
    EXPECT_THAT(add(event("ModelExecute", 150, 2)), testing::Pair(0, 0));
    EXPECT_THAT(add(event("ModelExecute", 160, 1, 2)), testing::Pair(0, 0));
    EXPECT_THAT(add(event("ModelExecute", 100, 1)), testing::Pair(100, 300));
    pairs.finish();
    EXPECT_EQ(reasons(), (Reasons{{"event_unpaired", 2}}));
}

TEST_F(EventPairsTest, ALoadDropsTheUnpairedEventsOfTheModelThatHadItsId) {
    add(event("ModelExecute", 100));
    EXPECT_TRUE(pairs.take_stale(event("ModelLoad", 200).span).has_value());
    add(event("ModelExecute", 300));
    EXPECT_THAT(add(event("ModelExecute", 400)), testing::Pair(300, 400));
    EXPECT_EQ(reasons(), (Reasons{{"event_unpaired", 1}}));
}

TEST_F(EventPairsTest, DropsTheOldestEventAtItsLimit) {
    for (std::uint32_t request = 0; request <= EventPairs::max_open; ++request)
        add(event("ModelExecute", 100, request));
    EXPECT_EQ(reasons(), (Reasons{{"event_unpaired", 1}}));
    EXPECT_THAT(add(event("ModelExecute", 200, 1)), testing::Pair(100, 200));
    EXPECT_THAT(add(event("ModelExecute", 200, 0)), testing::Pair(0, 0));
}

}  // namespace
}  // namespace npupipe::actors
