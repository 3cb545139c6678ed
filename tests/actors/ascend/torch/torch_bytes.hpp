// torch_npu's records, spelt out byte by byte as its data_reporter.cpp writes them. One tick is one nanosecond.
#pragma once

#include <gmock/gmock.h>

#include <map>

#include "read_folder.hpp"
#include "support/files.hpp"

namespace npupipe::actors::torch_bytes {

inline std::string number(std::uint64_t value, std::size_t bytes = 8) {
    std::string text;
    for (; text.size() < bytes; value >>= 8U) text += static_cast<char>(value & 0xFFU);
    return text;
}

inline std::string item(std::uint16_t type, const std::string& body) {
    return number(type, 2) + number(body.size(), 4) + body;
}

inline std::string range(std::uint64_t start, std::uint64_t end, std::uint64_t thread, const std::string& fields,
                         std::size_t fixed_bytes = 58, std::uint8_t scope = 0) {
    std::string fixed = number(start) + number(end) + number(0) + number(8) + number(thread);
    fixed.resize(56);
    fixed += static_cast<char>(scope);
    fixed.resize(fixed_bytes);
    return item(1, fixed + fields);
}

enum Category : std::uint8_t { enqueue_start, enqueue_end, dequeue_start, dequeue_end };

/// Up to 6.0.rc3 the item has type 1, and the name is field 2.
inline std::string mark(std::uint64_t time, Category category, std::uint64_t id, std::uint64_t thread,
                        bool is_old = false, const std::string& name = "aclnnAdd") {
    const std::string fixed = number(time) + number(category) + number(id) + number(thread) + number(8);
    return item(is_old ? 1 : 2, fixed + item(is_old ? 2 : 1, name));
}

inline std::string enqueue(std::uint64_t start, std::uint64_t end, std::uint64_t id, std::uint64_t thread) {
    return mark(start, enqueue_start, 0, thread) + mark(end, enqueue_end, id, thread);
}

inline std::string dequeue(std::uint64_t start, std::uint64_t end, std::uint64_t id, std::uint64_t thread) {
    return mark(start, dequeue_start, id, thread) + mark(end, dequeue_end, id, thread);
}

enum Tag : std::uint8_t { python_call, python_return, c_call, c_return };

inline std::string frame_event(std::uint64_t time, std::uint64_t thread, std::uint64_t key, Tag tag) {
    return number(time) + number(thread) + number(8) + number(key) + number(tag, 1);
}

class Files : public testing::Test {
protected:
    TorchFile open(const std::string& bytes) { return {test::write_file(dir / "file", bytes), TickClock{}, account}; }

    std::vector<std::string_view> reasons() {
        std::vector<std::string_view> found;
        for (const core::Account::Entry& entry : account.settle()) found.push_back(entry.reason->name);
        return found;
    }

    test::TempDir dir;
    core::Account account;
};

/// Writes a FRAMEWORK folder, and reads it.
class Framework : public Files {
protected:
    void add_operator(std::uint64_t start, std::uint64_t end, const std::string& name, std::uint64_t thread = 9,
                      const std::string& shapes = "") {
        ranges += range(start, end, thread, item(2, name) + (shapes.empty() ? "" : item(4, shapes)));
    }

    npupipe_task& add_task(std::uint64_t launch, std::uint64_t length, std::uint32_t thread = 9,
                           const char* host_type = nullptr) {
        const std::uint32_t flags = host_type == nullptr ? std::uint32_t{NPUPIPE_TASK_OPERATOR} : 0U;
        TickTask& task = got.tasks->append(TickTask{{.flags = flags | NPUPIPE_TASK_PRIMARY, .thread = thread}});
        if (host_type != nullptr) task.task.host_type = got.words.intern(host_type);
        task.set_times(Ticks{launch + 5}, Ticks{launch + 5 + length}, Ticks{launch});
        return task.task;
    }

    void link() {
        for (const auto& [name, bytes] : files) {
            if (!bytes.empty()) test::write_file(dir / "FRAMEWORK" / name, bytes);
        }
        got.read(dir.path());
    }

    const npupipe_framework& framework(std::size_t task) const {
        return *got.tasks->records<TickTask>()[task].task.framework;
    }

    /// Such as "aten::add 10-20", for each span of a level.
    std::vector<std::string> brief(std::string_view level) const {
        std::vector<std::string> lines;
        for (const ReadFolder::KeptSpan& kept : got.spans_at(level))
            lines.push_back(kept.name() + ' ' + std::to_string(kept.span.start_ns) + '-' +
                            std::to_string(kept.span.end_ns));
        return lines;
    }

    ReadFolder got{account};
    std::map<std::string, std::string> files;
    std::string& ranges = files["torch.op_range"];
    std::string& marks = files["torch.op_mark"];
};

}  // namespace npupipe::actors::torch_bytes
