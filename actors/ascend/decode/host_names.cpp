#include "decode/host_names.hpp"

#include <array>

#include "wire/host_records.hpp"

namespace npupipe::actors {
namespace {

struct KnownTaskType {
    std::string_view name;
    std::uint32_t usual_number;  ///< for a capture that has lost its dictionary; releases differ
    TaskClass task_class;
};

constexpr std::array<KnownTaskType, 11> known_task_types{{
    {"KERNEL_AICORE", 0, TaskClass::ai_core},
    {"KERNEL_AICPU", 1, TaskClass::ai_cpu},
    {"KERNEL_FUSION", 4, TaskClass::other_kernel},
    {"MAINTENANCE", 6, TaskClass::maintenance},
    {"STARS_COMMON", 50, TaskClass::other_kernel},
    {"FFTS_PLUS", 52, TaskClass::ffts_plus},
    {"KERNEL_AIVEC", 66, TaskClass::ai_vector},
    {"FLIP_TASK", 98, TaskClass::flip},
    {"KERNEL_MIX_AIC", 108, TaskClass::mix_aic},
    {"KERNEL_MIX_AIV", 109, TaskClass::mix_aiv},
    {"KERNEL_SIMT", 600, TaskClass::simt},
}};

TaskClass classify(std::string_view name) {
    for (const KnownTaskType& known : known_task_types) {
        if (name == known.name || name == std::to_string(known.usual_number)) return known.task_class;
    }
    return name.starts_with("KERNEL") ? TaskClass::other_kernel : TaskClass::other;
}

std::string level_name(std::uint32_t level) {
    switch (level) {
        case wire::level::acl:
            return "acl";
        case wire::level::model:
            return "model";
        case wire::level::node:
            return "node";
        case wire::level::communication:
            return "communication";
        case wire::level::runtime:
            return "runtime";
        default:
            return std::to_string(level);
    }
}

}  // namespace

HostNames::HostNames(const CaptureInfo& capture, core::Names& names, core::Account& account)
    : names_{names},
      account_{account},
      texts_file_{capture.locate(wire::path_of({wire::Feed::hash_dictionary}))},
      types_file_{capture.locate(wire::path_of({wire::Feed::type_dictionary}))},
      texts_{names, account},
      types_{names, account} {}

void HostNames::add(wire::Feed dictionary, std::unique_ptr<ByteSource> source) {
    (dictionary == wire::Feed::hash_dictionary ? texts_ : types_).add(std::move(source));
}

void HostNames::update() {
    texts_.update();
    if (!types_.update()) return;
    has_types_ = true;
    span_types_.clear();
    task_types_.clear();
}

[[gnu::noinline]] Name HostNames::missing_text(std::uint64_t hash) {
    // Some spans carry a small number where others carry a hash.
    if (hash > UINT32_MAX) account_.note(core::reason::name_missing, 1, {.detail = texts_file_});
    return texts_.name_by_number(hash, hash);
}

Name HostNames::type_name(std::uint16_t level, std::uint32_t type) {
    const std::uint64_t key = Dictionary::type_key(level, type);
    if (const Name name = types_.find(key)) return name;
    account_.note(has_types_ ? core::reason::type_unknown : core::reason::name_missing, 1, {.detail = types_file_});
    return types_.name_by_number(key, type);
}

[[gnu::noinline]] HostNames::SpanType HostNames::new_span_type(std::uint16_t level, std::uint32_t type) {
    return {type_name(level, type), enumerator(level_name, level)};
}

[[gnu::noinline]] HostNames::TaskType HostNames::new_task_type(std::uint32_t type) {
    const Name name = type_name(wire::level::runtime, type);
    return {name, classify(core::view(name))};
}

[[gnu::noinline]] Name HostNames::new_enumerator(NameOf name_of, std::uint32_t value) {
    const Name name = names_.try_intern(name_of(value));
    return name != nullptr ? name : texts_.name_by_number(value, value);
}

}  // namespace npupipe::actors
