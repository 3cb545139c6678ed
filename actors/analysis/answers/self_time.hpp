// Works out how much of each span of one thread lies in no span inside it, as the spans stream by in order of end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace npupipe::actors {

class SelfTime {
public:
    struct Result {
        std::int64_t ns;
        bool is_exact;
    };

    /// Any span so far may turn out to lie in one that is still open. Past `most_kept` of them, the older half is kept
    /// only coarsely: a span that starts there is off by at most 8 / most_kept of the time that this half covers.
    explicit SelfTime(std::size_t most_kept = 1 << 18) : most_kept_{most_kept} {}

    Result add(std::int64_t start_ns, std::int64_t end_ns);

private:
    /// Time that is taken by spans with no parent yet: all of it, unless several were merged.
    struct Stretch {
        std::int64_t start_ns;
        std::int64_t end_ns;
        std::int64_t taken_ns;
    };

    void coarsen();

    std::size_t most_kept_;
    std::vector<Stretch> stretches_;  ///< in order, and never overlapping
};

}  // namespace npupipe::actors
