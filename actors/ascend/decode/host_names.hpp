// Resolves the hashes and numbers in host records to names.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "decode/dictionary.hpp"
#include "decode/records.hpp"
#include "support/memo.hpp"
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
        return span_types_.get(Dictionary::type_key(level, type), [&] { return new_span_type(level, type); });
    }

    TaskType task_type(std::uint32_t type) {
        return task_types_.get(type, [&] { return new_task_type(type); });
    }

    using NameOf = std::string (*)(std::uint32_t);
    /// The name that one of wire/enumerations.hpp's functions gives a value.
    Name enumerator(NameOf name_of, std::uint32_t value) {
        // The functions of one library differ in the low half of their addresses.
        const std::uint64_t key = std::uint64_t{reinterpret_cast<std::uintptr_t>(name_of)} << 32U | value;
        return enumerators_.get(key, [&] { return new_enumerator(name_of, value); });
    }

private:
    Name missing_text(std::uint64_t hash);
    Name type_name(std::uint16_t level, std::uint32_t type);
    SpanType new_span_type(std::uint16_t level, std::uint32_t type);
    TaskType new_task_type(std::uint32_t type);
    Name new_enumerator(NameOf name_of, std::uint32_t value);

    core::Names& names_;
    core::Account& account_;
    std::string texts_file_;
    std::string types_file_;
    Dictionary texts_;
    Dictionary types_;
    bool has_types_ = false;
    Memo<SpanType> span_types_;
    Memo<TaskType> task_types_;
    Memo<Name> enumerators_;
};

}  // namespace npupipe::actors
