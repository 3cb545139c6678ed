#include "torch_db/metadata.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>
#include <utility>

#include "sqlite/strings.hpp"
#include "support/characters.hpp"
#include "support/parsing.hpp"

namespace npupipe::torch_db {
namespace {

using boost::system::error_code;
using JsonText = boost::json::string_view;

/// torch_npu itself writes at most 50 KB of the user's, and the groups of the job.
constexpr std::uintmax_t max_metadata_bytes = 16 << 20;
constexpr std::size_t max_metadata_depth = 256;

void append_code_unit(std::string& out, char32_t unit) {
    constexpr std::string_view hex = "0123456789abcdef";
    out += {'\\', 'u', hex[unit >> 12], hex[unit >> 8 & 0xF], hex[unit >> 4 & 0xF], hex[unit & 0xF]};
}

void append_string(std::string& out, std::string_view rest) {
    constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
    out += '"';
    while (!rest.empty()) {
        const text::Character character = text::take_character(rest);
        const char32_t code = character.valid ? character.code : 0xFFFD;
        if (const std::size_t place = escaped.find(character.bytes); place != std::string_view::npos) {
            out += {'\\', "\"\\bfnrt"[place]};
        } else if (code >= ' ' && code <= '~') {
            out += character.bytes;
        } else if (code <= 0xFFFF) {
            append_code_unit(out, code);
        } else {
            append_code_unit(out, 0xD800 + ((code - 0x10000) >> 10));
            append_code_unit(out, 0xDC00 + (code & 0x3FF));
        }
    }
    out += '"';
}

/// Adds a row for each member of the outermost object. Its value is spelt as Python's json.dumps spells it, since
/// clients compare and search this text. A number keeps its spelling, and so never passes through a double.
class MemberRows {
public:
    static constexpr std::size_t max_object_size = SIZE_MAX;
    static constexpr std::size_t max_array_size = SIZE_MAX;
    static constexpr std::size_t max_key_size = SIZE_MAX;
    static constexpr std::size_t max_string_size = SIZE_MAX;

    explicit MemberRows(sqlite::Statement& insert) : insert_{insert} {}

    bool on_object_begin(error_code& /*error*/) { return open('{'); }
    bool on_object_end(std::size_t /*size*/, error_code& /*error*/) { return close('}'); }
    bool on_array_begin(error_code& /*error*/) { return open('['); }
    bool on_array_end(std::size_t /*size*/, error_code& /*error*/) { return close(']'); }

    bool on_key_part(JsonText part, std::size_t /*size*/, error_code& /*error*/) { return hold(part); }
    bool on_key(JsonText part, std::size_t /*size*/, error_code& /*error*/) {
        hold(part);
        if (depth_ == 1) {
            name_ = sqlite::storable(std::exchange(held_, {}));
            value_.clear();
        } else {
            append_string(value_, std::exchange(held_, {}));
            value_ += ": ";
        }
        return true;
    }
    bool on_string_part(JsonText part, std::size_t /*size*/, error_code& /*error*/) { return hold(part); }
    bool on_string(JsonText part, std::size_t /*size*/, error_code& /*error*/) {
        hold(part);
        append_string(value_, std::exchange(held_, {}));
        return end_value("");
    }
    bool on_number_part(JsonText part, error_code& /*error*/) { return hold(part); }
    bool on_int64(std::int64_t /*value*/, JsonText part, error_code& /*error*/) { return end_value(part); }
    bool on_uint64(std::uint64_t /*value*/, JsonText part, error_code& /*error*/) { return end_value(part); }
    bool on_double(double /*value*/, JsonText part, error_code& /*error*/) { return end_value(part); }
    bool on_bool(bool value, error_code& /*error*/) { return end_value(value ? "true" : "false"); }
    bool on_null(error_code& /*error*/) { return end_value("null"); }

    static bool on_document_begin(error_code& /*error*/) { return true; }
    static bool on_document_end(error_code& /*error*/) { return true; }
    static bool on_comment_part(JsonText /*part*/, error_code& /*error*/) { return true; }
    static bool on_comment(JsonText /*part*/, error_code& /*error*/) { return true; }

private:
    bool hold(JsonText part) {
        held_.append(part.data(), part.size());
        return true;
    }
    bool open(char bracket) {
        value_ += bracket;
        ++depth_;
        return true;
    }
    bool close(char bracket) {
        if (value_.ends_with(", ")) value_.resize(value_.size() - 2);
        value_ += bracket;
        --depth_;
        return end_value("");
    }
    bool end_value(JsonText rest) {
        hold(rest);
        value_ += std::exchange(held_, {});
        if (depth_ == 1) insert_.run(name_, value_);
        value_ += ", ";
        return true;
    }

    sqlite::Statement& insert_;
    std::size_t depth_ = 0;
    std::string name_;
    std::string value_;
    std::string held_;  ///< the parts of a key, a string or a number
};

std::string environment() {
    std::string object = "{";
    for (const char* name :
         {"ASCEND_GLOBAL_LOG_LEVEL", "HCCL_RDMA_TC", "HCCL_RDMA_SL", "ACLNN_CACHE_LIMIT", "HOST_CACHE_CAPACITY",
          "ASCEND_ENHANCE_ENABLE", "PYTORCH_NPU_ALLOC_CONF", "ASCEND_LAUNCH_BLOCKING", "HCCL_ALGO"}) {
        const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): npupipe sets none
        append_string(object += object.size() > 1 ? ", " : "", name);
        append_string(object += ": ", value != nullptr ? value : "");
    }
    return object + '}';
}

void add_members(sqlite::Statement& insert, const std::filesystem::path& file) {
    const auto failure = [&](const std::string& cause) {
        return std::runtime_error("cannot read " + file.string() + ": " + cause);
    };
    std::error_code no_size;
    const std::uintmax_t size = std::filesystem::file_size(file, no_size);
    if (no_size) throw failure(no_size.message());
    if (size > max_metadata_bytes) throw failure("it is larger than 16 MiB");
    std::string bytes(size, '\0');
    if (!std::ifstream{file, std::ios::binary}.read(bytes.data(), std::ssize(bytes)))
        throw failure("reading it failed");

    boost::json::parse_options options;
    options.max_depth = max_metadata_depth;
    options.allow_invalid_utf8 = true;
    boost::json::basic_parser<MemberRows> parser{options, insert};
    const std::string_view json = text::without_bom(bytes);
    const bool is_object = json.find_first_not_of(" \t\r\n") == json.find('{');
    error_code error;
    if (!is_object || parser.write_some(false, json.data(), json.size(), error) != json.size() || error)
        throw failure("it is not one whole JSON object; repair it, or move it away");
}

}  // namespace

void add_metadata(sqlite::Database& database, const std::filesystem::path& file) {
    sqlite::Statement insert{database, "INSERT INTO META_DATA VALUES (?, ?)"};
    insert.run("ENV_VARIABLES", environment());
    if (!file.empty()) add_members(insert, file);
}

}  // namespace npupipe::torch_db
