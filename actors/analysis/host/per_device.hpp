// One object for each device, which is made when the device is first met.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace npupipe::actors {

/// It is a map that is quick enough to be asked for each task. Its objects never move.
template <class State>
class PerDevice {
public:
    PerDevice() = default;
    PerDevice(const PerDevice& other) : all_{other.all_} {}
    PerDevice& operator=(const PerDevice&) = delete;
    ~PerDevice() = default;

    /// The arguments are for the constructor.
    template <class... Arguments>
    State& of(std::uint32_t device, Arguments&&... arguments) {
        if (device < by_id_.size() && by_id_[device] != nullptr) [[likely]]
            return *by_id_[device];
        State& state = all_.try_emplace(device, std::forward<Arguments>(arguments)...).first->second;
        if (device >= max_indexed) return state;
        if (device >= by_id_.size()) by_id_.resize(device + 1);
        return *(by_id_[device] = &state);
    }

    // By rising id.
    auto begin() { return all_.begin(); }
    auto end() { return all_.end(); }

private:
    static constexpr std::uint32_t max_indexed = 1024;

    std::map<std::uint32_t, State> all_;
    std::vector<State*> by_id_;
};

}  // namespace npupipe::actors
