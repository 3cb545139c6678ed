// Brings each communication operator of one device together with its tasks, and then works out its figures.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "communication/figures.hpp"
#include "ledger/account.hpp"
#include "record/names.hpp"

namespace npupipe::actors::communication {

/// One run of a communication operator.
struct Run {
    std::string name;
    core::Name group = nullptr;
    std::uint64_t group_hash = 0;
    std::uint32_t step = NPUPIPE_NONE;
    Figures figures;
};

/// Tasks may come in order of start or of end, and an operator before or after its tasks.
class Gatherer {
public:
    /// An operator lasts as long as its master tasks. Those on other planes can start a little after its end.
    static constexpr std::int64_t patience_ns = 1'000'000;
    static constexpr std::size_t max_open = 1 << 12;
    /// Of all the operators that are open.
    static constexpr std::size_t max_parts = 1 << 20;

    explicit Gatherer(core::Account& account) : account_{account} {}

    /// Takes any task of the device. An operator that a filter leaves out gets no figures.
    void add(const npupipe_task& task, bool is_kept) {
        if (task.start_ns > due_ns_) close_before(task.start_ns);
        if (task.communication != nullptr) add_communication(task, is_kept);
    }
    void finish() { close_before(INT64_MAX); }

    /// The runs that are whole, in order of end. The caller removes them.
    std::vector<Run> closed;

private:
    using Key = std::pair<std::uint64_t, std::uint32_t>;  ///< the correlation id and the replay

    struct Open {
        Run run;
        std::vector<Part> parts;
        std::int64_t start_ns = 0;
        bool has_operator = false;
        bool is_kept = false;
    };

    void add_communication(const npupipe_task& task, bool is_kept);
    void close_before(std::int64_t time_ns);
    void close_first();
    void make_room(std::uint32_t device);

    core::Account& account_;
    std::map<Key, Open> open_;
    std::multimap<std::int64_t, Key> by_end_;  ///< those that have their operator
    std::int64_t due_ns_ = INT64_MAX;
    std::size_t parts_ = 0;
};

}  // namespace npupipe::actors::communication
