// Resolves the hashes and numbers in host records to names.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>
#include <string>

#include "decode/dictionary.hpp"
#include "decode/records.hpp"
#include "wire/channel.hpp"

namespace npupipe::actors {

/// What has no name is called by its number, and noted in the ledger once.
class HostNames {
public:
    struct SpanType {
        Name name;
        Name level;
    };
    struct TaskType {
        Name name;
        TaskClass task_class;
    };

    HostNames(const CaptureInfo& capture, core::Names& names, core::Account& account);

    void add(wire::Feed dictionary, std::unique_ptr<ByteSource> source);
    /// Reads what the dictionaries have gained.
    void update();

    /// Null for the hash 0.
    Name text(std::uint64_t hash) {
        if (hash == 0) return nullptr;
        const Name name = texts_.find(hash);
        return name != nullptr ? name : missing_text(hash);
    }

    /// Null if the dictionary lacks it, which is no loss.
    Name known_text(std::uint64_t hash) const { return texts_.find(hash); }

    SpanType span_type(std::uint16_t level, std::uint32_t type) {
        const auto known = span_types_.find(Dictionary::type_key(level, type));
        return known != span_types_.end() ? known->second : new_span_type(level, type);
    }

    TaskType task_type(std::uint32_t type) {
        const auto known = task_types_.find(type);
        return known != task_types_.end() ? known->second : new_task_type(type);
    }

    /// The name that one of wire/enumerations.hpp's functions gives a value.
    Name enumerator(std::string (*name_of)(std::uint32_t), std::uint32_t value);

private:
    Name missing_text(std::uint64_t hash);
    Name type_name(std::uint16_t level, std::uint32_t type);
    SpanType new_span_type(std::uint16_t level, std::uint32_t type);
    TaskType new_task_type(std::uint32_t type);

    core::Names& names_;
    core::Account& account_;
    std::string texts_file_;
    std::string types_file_;
    Dictionary texts_;
    Dictionary types_;
    bool has_types_ = false;
    boost::unordered_flat_map<std::uint64_t, SpanType> span_types_;
    boost::unordered_flat_map<std::uint32_t, TaskType> task_types_;
    boost::unordered_flat_map<std::pair<std::string (*)(std::uint32_t), std::uint32_t>, Name> enumerators_;
};

}  // namespace npupipe::actors
