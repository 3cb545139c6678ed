// Makes spans of the host's events.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "decode/records.hpp"
#include "ledger/account.hpp"

namespace npupipe::actors {

class EventPairs {
public:
    static constexpr std::size_t max_open = 4096;

    explicit EventPairs(core::Account& account) : account_{account} {}

    /// Returns true if the event closes a span, and turns it into that span. Otherwise the event is kept.
    bool close(TickSpan& event);

    /// A model is being loaded. Drops and returns an unpaired event of an earlier model with the same id.
    std::optional<TickSpan> take_stale(const npupipe_span& load);

    void finish();

private:
    using Identity = std::tuple<Name, Name, Name, std::uint32_t, std::uint32_t, std::int64_t>;
    using Open = std::map<Identity, TickSpan>;

    void erase(Open::iterator event);

    core::Account& account_;
    Open open_;
    std::map<std::uint64_t, Open::iterator> by_age_;  ///< by correlation id
};

}  // namespace npupipe::actors
