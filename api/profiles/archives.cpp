#include "profiles/archives.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <npupipe/errors.hpp>

#include <algorithm>
#include <array>
#include <clocale>
#include <fstream>
#include <memory>
#include <utility>
#include <vector>

namespace npupipe::api {
namespace {

namespace fs = std::filesystem;

constexpr int max_nesting = 3;
constexpr std::uint64_t max_members = 500'000;
constexpr std::ptrdiff_t max_path_depth = 64;
/// An archive may unpack to `free_bytes`, and `max_ratio` times its own size. Real profiles stay below 50 times.
constexpr std::uint64_t free_bytes = 256 << 20;
constexpr std::uint64_t max_ratio = 300;

/// libarchive gives the names of members in the encoding of the thread's locale, and has none for most in "C".
class Utf8Locale {
public:
    Utf8Locale() : own_{::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)}, before_{::uselocale(own_)} {}
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() {
        ::uselocale(before_);
        if (own_ != nullptr) ::freelocale(own_);
    }

private:
    locale_t own_;
    locale_t before_;
};

using Reader = std::unique_ptr<archive, int (*)(archive*)>;

Reader open_reader(const fs::path& file) {
    Reader reader{archive_read_new(), archive_read_free};
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_zstd, archive_read_support_filter_xz,
          archive_read_support_filter_bzip2, archive_read_support_format_tar, archive_read_support_format_zip,
          archive_read_support_format_raw})
        support(reader.get());
    archive_read_open_filename(reader.get(), file.c_str(), 1 << 16);  // a failure shows at the first member
    return reader;
}

[[noreturn]] void fail_to_read(archive* reader) {
    const char* cause = archive_error_string(reader);
    throw std::runtime_error(fmt::format("it is damaged, cut short or encrypted ({})", cause == nullptr ? "" : cause));
}

[[noreturn]] void refuse_size() {
    throw std::runtime_error(
        fmt::format("it unpacks to more than {} times its size, which is the limit; unpack it yourself if you trust it",
                    max_ratio));
}

/// Where a member goes below the folder. Empty for what macOS adds to an archive.
fs::path place_of(const char* name) {
    if (name == nullptr) throw std::runtime_error("the name of a member is not valid text");
    const fs::path place = fs::path{name}.relative_path();  // as tar does with an absolute name
    if (std::distance(place.begin(), place.end()) > max_path_depth)
        throw std::runtime_error(fmt::format("a member lies more than {} folders deep", max_path_depth));
    for (const fs::path& part : place) {
        if (part == "..") throw std::runtime_error(fmt::format("its member {} would land outside its folder", name));
        if (part == "__MACOSX" || part.native().starts_with("._")) return {};
    }
    return place.lexically_normal();
}

}  // namespace

bool is_named_as_archive(const fs::path& file) {
    constexpr std::array endings{".zip", ".tar", ".tgz", ".tar.gz", ".tar.zst", ".tar.xz", ".tar.bz2", ".db.gz"};
    return std::any_of(endings.begin(), endings.end(), [&](const char* end) { return file.native().ends_with(end); });
}

std::optional<fs::path> Archives::unpack(const fs::path& file) try {
    for (const auto& [folder, earlier] : unpacked_) {
        if (earlier.file == file) return folder;
    }
    const Utf8Locale locale;
    const Reader reader = open_reader(file);
    archive_entry* entry = nullptr;
    int status = archive_read_next_header(reader.get(), &entry);
    const bool is_compressed = archive_filter_count(reader.get()) > 1;
    const int format = archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK;
    const bool has_members = format == ARCHIVE_FORMAT_TAR || format == ARCHIVE_FORMAT_ZIP;
    if (status < ARCHIVE_WARN && (is_compressed || has_members || is_named_as_archive(file)))
        fail_to_read(reader.get());
    if (!is_compressed && !has_members) return std::nullopt;

    const ByFolder::value_type* outer = holder_of(file);
    const Unpacked unpacked = outer == nullptr ? Unpacked{file, fs::canonical(file)}
                                               : Unpacked{file, outer->second.origin, outer->second.depth + 1};
    if (unpacked.depth > max_nesting)
        throw std::runtime_error(fmt::format("archives may lie at most {} deep in each other", max_nesting));
    Budget& budget = budgets_[unpacked.origin];
    if (outer == nullptr) budget = {free_bytes + max_ratio * fs::file_size(file), max_members};
    if (!scratch_) scratch_.emplace();
    fs::path folder = fs::canonical(scratch_->path()) / std::to_string(unpacked_.size()) / file.filename();
    fs::create_directories(folder);
    unpacked_[folder] = unpacked;
    for (; status != ARCHIVE_EOF; status = archive_read_next_header(reader.get(), &entry)) {
        if (status < ARCHIVE_WARN) fail_to_read(reader.get());
        if (!has_members) archive_entry_copy_pathname(entry, file.stem().c_str());
        add_member(reader.get(), entry, folder, budget);
    }
    return folder;
} catch (const std::runtime_error& error) {
    throw StartError{shown(fmt::format("cannot unpack the archive {}: {}", file.string(), error.what()))};
}

/// Only regular files are made. So there is no symbolic link through which a later member could leave the folder.
void Archives::add_member(archive* reader, archive_entry* entry, const fs::path& folder, Budget& budget) {
    const auto count = [&] {
        if (budget.members-- > 0) return;
        throw std::runtime_error(fmt::format("it has more than {} files and folders, which is the limit", max_members));
    };
    count();
    if (std::cmp_greater(archive_entry_size(entry), budget.bytes)) refuse_size();
    const fs::path place = place_of(archive_entry_pathname(entry));
    const char* same_as = archive_entry_hardlink(entry);
    if (place.empty() || (archive_entry_filetype(entry) != AE_IFREG && same_as == nullptr)) {
        // Skipping a member unpacks it too.
        budget.bytes -= static_cast<std::uint64_t>(std::max<la_int64_t>(archive_entry_size(entry), 0));
        return;
    }
    const fs::path target = folder / place;
    for (fs::path above = target.parent_path(); !fs::exists(above); above = above.parent_path()) count();
    fs::create_directories(target.parent_path());
    if (same_as == nullptr) return copy_data(reader, target, budget);
    std::error_code was_skipped;
    fs::create_hard_link(folder / place_of(same_as), target, was_skipped);
}

void Archives::copy_data(archive* reader, const fs::path& target, Budget& budget) {
    fs::remove(target);  // of two members with one name, the later counts
    std::ofstream stream{target, std::ios::binary};
    std::vector<char> block(64 << 10);
    for (la_ssize_t size = 0; stream && (size = archive_read_data(reader, block.data(), block.size())) != 0;) {
        if (size < 0) fail_to_read(reader);
        if (std::cmp_greater(size, budget.bytes)) refuse_size();
        if (callbacks_.is_cancelled && callbacks_.is_cancelled()) throw std::runtime_error("interrupted");
        budget.bytes -= size;
        stream.write(block.data(), size);
    }
    stream.close();
    if (stream) return;
    throw std::runtime_error(fmt::format("{} in {}; set TMPDIR to a folder with more room",
                                         std::generic_category().message(errno),
                                         scratch_->path().parent_path().string()));
}

const Archives::ByFolder::value_type* Archives::holder_of(const fs::path& path) const {
    for (fs::path above = path; above.has_relative_path(); above = above.parent_path()) {
        if (const auto found = unpacked_.find(above); found != unpacked_.end()) return &*found;
    }
    return nullptr;
}

std::string Archives::shown(std::string text) const {
    for (int level = 0; level < max_nesting; ++level) {
        for (const auto& [folder, unpacked] : unpacked_) {
            for (std::size_t at = 0; (at = text.find(folder.native(), at)) != std::string::npos; ++at)
                text.replace(at, folder.native().size(), unpacked.file.native());
        }
    }
    return text;
}

fs::path Archives::lasting(const fs::path& path) const {
    fs::path outer = fs::canonical(path);
    while (const ByFolder::value_type* holder = holder_of(outer))
        outer = fs::canonical(holder->second.file).native() + outer.native().substr(holder->first.native().size());
    return outer;
}

fs::path Archives::origin(const fs::path& path) const {
    const ByFolder::value_type* holder = holder_of(path);
    return holder == nullptr ? fs::path{} : holder->second.origin;
}

}  // namespace npupipe::api
