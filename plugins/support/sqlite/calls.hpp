// CANN_API: the spans of the host.
#pragma once

#include <npupipe/records.hpp>

#include <cstdint>
#include <map>
#include <string>

#include "sqlite/rows.hpp"
#include "sqlite/session.hpp"
#include "sqlite/strings.hpp"
#include "support/memo.hpp"

namespace npupipe::sqlite {

class Calls {
public:
    Calls(Database& database, Strings& strings, const Session& session);

    void add(Span span);
    void flush() { rows_.flush(); }
    void finish();

private:
    struct Level {
        std::int64_t type;
        bool is_communication;
    };

    std::int64_t type_of(std::string_view level);

    Database& database_;
    Strings& strings_;
    const Session& session_;
    Rows rows_;
    Memo<Level> levels_;  ///< by the id of the text
    std::map<std::string, std::int64_t, std::less<>> added_types_;
    std::uint64_t last_early_id_ = 0;  ///< of the capture's spans that ended before collection began
};

}  // namespace npupipe::sqlite
