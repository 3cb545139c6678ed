// What the calls of a PyTorch operator have in common. A program repeats itself, so most records add nothing to it.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <vector>

#include "torch/shared_texts.hpp"
#include "torch/torch_file.hpp"
#include "torch/torch_output.hpp"

namespace npupipe::actors {

/// All of a record but its times and its sequence number.
struct CallSite {
    enum Level : std::uint8_t { operator_level, range_level, step_level };

    core::Name name;
    std::array<SharedTexts::Text, TorchRange::text_count> texts;
    std::uint64_t forward_thread;
    std::uint32_t thread;
    std::uint32_t process;
    Level level;
    bool is_users;
    bool is_of_autograd;

    std::size_t hash;
    std::size_t calls;  ///< that are held

    std::string_view text(TorchRange::Text which) const { return SharedTexts::view(texts[which]); }
};

class CallSites {
public:
    explicit CallSites(TorchOutput& output);

    /// It lasts until it has been released as often as it was acquired.
    CallSite& acquire(const TorchRange& range);
    void release(CallSite& site) {
        if (--site.calls == 0) forget(site);
    }

    /// Of different shapes and stacks.
    std::size_t text_bytes() const { return texts_.bytes(); }

private:
    bool describes(const CallSite& site, const TorchRange& range) const;
    CallSite& make(const TorchRange& range, std::size_t hash);
    void forget(CallSite& site);

    TorchOutput& output_;
    std::size_t text_count_;  ///< only the spans' details have the texts that follow the stack
    SharedTexts texts_;
    std::deque<CallSite> all_;
    std::vector<CallSite*> unused_;
    boost::unordered_flat_map<std::size_t, CallSite*> by_hash_;  ///< the latest of each hash
};

}  // namespace npupipe::actors
