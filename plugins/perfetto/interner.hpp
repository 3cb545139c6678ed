// Gives each text of one of Perfetto's interned tables a number, and defines it when it is first used.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

#include "perfetto/message.hpp"
#include "perfetto/schema.hpp"
#include "support/memo.hpp"
#include "timeline/text.hpp"

namespace npupipe::perfetto {

class Interner {
public:
    /// It appends to `definitions`, which is an InternedData message.
    Interner(InternedData table, Bytes& definitions) : table_{table}, definitions_{definitions} {}

    std::uint32_t iid_of(timeline::Text text) {
        if (!text.is_lasting()) return look_up(text);
        return latest_.get(reinterpret_cast<std::uintptr_t>(text.bytes().data()), [&] { return look_up(text); });
    }

    /// Roughly, in bytes.
    std::size_t memory() const { return memory_; }
    void clear();

private:
    std::uint32_t look_up(timeline::Text text);

    InternedData table_;
    Bytes& definitions_;
    Memo<std::uint32_t> latest_;  ///< by address
    boost::unordered_flat_map<const char*, std::uint32_t> by_address_;
    boost::unordered_flat_map<std::string, std::uint32_t> by_content_;
    std::string key_;
    std::size_t memory_ = 0;
};

}  // namespace npupipe::perfetto
