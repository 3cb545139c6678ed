// Reads a file of GE dumps, and sends their spans on.
#pragma once

#include <fstream>

#include "engine/outlet.hpp"
#include "record/scope_levels.hpp"
#include "scopes/dump_parser.hpp"

namespace npupipe::actors {

class DumpReader final : private DumpParser::Listener {
public:
    /// Reads as far as the wanted dump, so that the wrong file is refused before any output is touched. Throws
    /// std::runtime_error with the file and the cause.
    DumpReader(std::string path, std::optional<std::uint64_t> only_dump, core::Outlet& outlet);

    /// Emits one batch.
    void step();
    bool has_ended() const { return has_ended_; }

private:
    [[noreturn]] void refuse(std::string_view cause) const;
    void read();
    void on_span(const DumpSpan& span) override;
    void on_problem(const core::Reason& reason, std::uint64_t count, std::uint64_t line) override;
    core::Name intern(std::string_view text);

    core::Outlet& outlet_;
    std::string path_;
    std::ifstream file_;
    std::vector<char> chunk_ = std::vector<char>(256 << 10);
    DumpParser parser_;
    core::BatchRef spans_ = outlet_.pool().make<npupipe_span>();
    core::Name scope_ = outlet_.names().intern(name_of(ScopeLevel::scope));
    core::Name instant_ = outlet_.names().intern(name_of(ScopeLevel::instant));
    core::Name device_ = outlet_.names().intern(name_of(ScopeLevel::device));
    std::uint64_t last_id_ = dump_scope_ids;
    core::Watermark latest_ns_ = core::start_of_time;
    std::uint64_t bytes_read_ = 0;
    std::uint64_t total_bytes_ = 0;
    bool has_ended_ = false;
};

}  // namespace npupipe::actors
