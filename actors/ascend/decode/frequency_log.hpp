// The frequency of a device's cores over time.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "capture/byte_source.hpp"
#include "capture/ticks.hpp"
#include "ledger/account.hpp"
#include "wire/device_records.hpp"

namespace npupipe::actors {

class FrequencyLog {
public:
    FrequencyLog(std::uint32_t rated_mhz, core::Account& account) : rated_mhz_{rated_mhz}, account_{account} {}

    void set_source(std::unique_ptr<ByteSource> source) { source_ = std::move(source); }

    /// For times that do not go back.
    std::uint32_t mhz_at(Ticks time);

private:
    /// Returns false if there is no further record yet.
    bool read_record();

    std::uint32_t rated_mhz_;
    core::Account& account_;
    std::unique_ptr<ByteSource> source_;
    wire::Frequencies record_{};
    std::size_t record_bytes_ = 0;
    std::map<Ticks, std::uint32_t> changes_;
    bool has_ended_ = false;
    bool is_trusted_ = true;
};

}  // namespace npupipe::actors
