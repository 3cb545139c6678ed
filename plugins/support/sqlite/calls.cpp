#include "sqlite/calls.hpp"

#include "output/profile_facts.hpp"
#include "sqlite/enumerations.hpp"

namespace npupipe::sqlite {
namespace {

/// Of the levels that the vendor lacks, which are those of host scopes. Its own have 16 bits.
constexpr std::int64_t first_added_type = 1 << 16;

}  // namespace

Calls::Calls(Database& database, Strings& strings, const Session& session)
    : database_{database}, strings_{strings}, session_{session}, rows_{database, "CANN_API", 6, {.key = 4}} {}

void Calls::add(Span span) {
    if (session_.has(NPUPIPE_CAPTURE_IMPORTED) && output::is_of_framework(span)) return;
    const npupipe_span& raw = span.raw();
    const auto look_up = [&] { return Level{type_of(span.level()), span.level() == "communication"}; };
    const Level level = raw.level->id != 0 ? levels_.get(raw.level->id, look_up) : look_up();
    const bool is_named_by_item = raw.item != nullptr && level.is_communication;
    const std::uint64_t global_thread = std::uint64_t{session_.process()} << 32U | raw.thread;
    rows_.add({raw.start_ns, raw.end_ns, level.type, global_thread,
               rows_.key(static_cast<std::int64_t>(raw.correlation_id)),
               strings_.id_of(is_named_by_item ? raw.item : raw.name)});
    if (raw.end_ns < session_.start_ns()) last_early_id_ = std::max(last_early_id_, raw.correlation_id);
}

std::int64_t Calls::type_of(std::string_view level) {
    if (const std::optional<std::int64_t> type = api_types.find(level)) return *type;
    if (const auto added = added_types_.find(level); added != added_types_.end()) return added->second;
    const std::int64_t type = first_added_type + std::ssize(added_types_);
    Statement{database_, "INSERT INTO ENUM_API_TYPE VALUES (?, ?)"}.run(type, storable(level));
    return added_types_[std::string{level}] = type;
}

/// Of the spans from before collection began, the vendor keeps only those of a model's load. The load comes after them.
void Calls::finish() {
    flush();
    if (last_early_id_ == 0) return;
    Statement remove{database_, R"(
        WITH loads AS MATERIALIZED (
            SELECT * FROM CANN_API WHERE name = (SELECT id FROM STRING_IDS WHERE value = 'ModelLoad'))
        DELETE FROM CANN_API AS span
        WHERE connectionId <= ? AND endNs < ? AND type < ? AND NOT EXISTS (
            SELECT 1 FROM loads
            WHERE loads.globalTid = span.globalTid AND loads.startNs <= span.startNs AND loads.endNs >= span.endNs))"};
    remove.run(last_early_id_, session_.start_ns(), first_added_type);
}

}  // namespace npupipe::sqlite
