// The ENUM_ tables, and the numbers that other tables take from them.
#pragma once

#include <npupipe/plugin.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "sqlite/database.hpp"
#include "sqlite/dialect.hpp"

namespace npupipe::sqlite {

struct Enumeration {
    struct Entry {
        std::int64_t id;
        std::string_view name;
        Release since = Release::cann_8;
    };

    /// npupipe names a value that it does not know by its number, so such a name is found too.
    std::optional<std::int64_t> find(std::string_view name) const;
    /// For the enumerations of communication: "N/A" for no name, and "INVALID_TYPE" for one that is not found.
    std::int64_t id_of(const npupipe_text* name) const;

    const char* table;
    std::initializer_list<Entry> entries;
};

extern const Enumeration api_types;
extern const Enumeration hccl_data_types;
extern const Enumeration link_types;
extern const Enumeration transport_types;
extern const Enumeration rdma_types;
extern const Enumeration event_types;
extern const Enumeration copy_operations;

void create_enumerations(Database& database, Release release);

}  // namespace npupipe::sqlite
