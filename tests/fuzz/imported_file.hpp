// Runs one file through the readers of exported profiles, and checks what must hold for any input.
#pragma once

#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

#include "profile/reading.hpp"
#include "staging/task_batches.hpp"
#include "support/files.hpp"

namespace npupipe::test {

inline void require_of_import(bool holds) {
    if (!holds) std::abort();
}

/// Bytes from 0x80 on stand for the format's phrases, so that a run without a corpus gets far at once.
inline std::string with_phrases(std::string_view input, std::span<const std::string_view> phrases) {
    std::string text;
    for (const char byte : input) {
        const std::size_t index = static_cast<unsigned char>(byte) - std::size_t{0x80};
        text += index < 0x70 ? phrases[index % phrases.size()] : std::string_view{&byte, 1};
    }
    return text;
}

/// An input may be refused, but its error must name the file.
inline void import_file(const std::filesystem::path& path) {
    core::Names names;
    core::BatchPool pool;
    imports::Progress progress;
    imports::Staging staging{names, progress};
    try {
        imports::TaskBatches batches{imports::read_profile(imports::profile_at(path), staging), staging, pool};
        for (core::BatchRef batch = batches.next(); batch->size() > 0; batch = batches.next()) {
            for (const npupipe_task& task : batch->records<npupipe_task>()) {
                require_of_import(task.start_ns >= 0 && task.end_ns >= task.start_ns && task.launch_ns >= 0);
                require_of_import(task.type != nullptr && task.device < imports::max_devices);
                require_of_import((task.flags & NPUPIPE_TASK_OPERATOR) == 0 || task.op_name != nullptr);
                require_of_import((task.flags & NPUPIPE_TASK_COLLECTIVE) == 0 || task.communication->name != nullptr);
            }
        }
    } catch (const std::runtime_error& error) {
        require_of_import(std::string_view{error.what()}.starts_with(path.native()));
    }
}

inline void import_bytes(std::string_view bytes) {
    static const TempDir dir;
    import_file(write_file(dir / "input", bytes));
}

}  // namespace npupipe::test
