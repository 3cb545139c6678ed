#include "pypto/json_lanes.hpp"

#include <fmt/core.h>

#include <boost/json/basic_parser_impl.hpp>
#include <stdexcept>
#include <utility>

#include "pypto/trace.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

namespace json = boost::json;
using boost::system::error_code;
using Deliver = std::function<void(const JsonLane&)>;

/// The callbacks of Boost.JSON's parser. Whatever lies under a key that it does not know is stepped over.
class Handler {
public:
    static constexpr std::size_t max_object_size = SIZE_MAX;
    static constexpr std::size_t max_array_size = SIZE_MAX;
    static constexpr std::size_t max_key_size = 1 << 16;
    static constexpr std::size_t max_string_size = 1 << 20;

    explicit Handler(const Deliver& deliver) : deliver_{deliver} {}

    bool has_array() const { return has_array_; }
    void break_off() {
        if (level_ >= lane) deliver_(lane_);
    }

    bool on_array_begin(error_code& /*error*/) {
        has_array_ |= level_ == outside && foreign_depth_ == 0;
        return open(level_ == outside || (level_ == lane && key_ == "tasks") ||
                    (level_ == task && key_ == "syncEvents"));
    }
    bool on_object_begin(error_code& /*error*/) { return open(level_ == lanes || level_ == tasks || level_ == syncs); }
    bool on_array_end(std::size_t /*size*/, error_code& /*error*/) { return close(); }
    bool on_object_end(std::size_t /*size*/, error_code& /*error*/) { return close(); }

    bool on_key_part(json::string_view part, std::size_t /*total*/, error_code& /*error*/) { return add(part); }
    bool on_string_part(json::string_view part, std::size_t /*total*/, error_code& /*error*/) { return add(part); }
    bool on_key(json::string_view part, std::size_t /*total*/, error_code& /*error*/) {
        key_.assign(text_).append(part);
        text_.clear();
        return true;
    }
    bool on_string(json::string_view part, std::size_t /*total*/, error_code& /*error*/) {
        if (std::string* field = text_field()) field->assign(text_).append(part);
        text_.clear();
        return set(-1);
    }

    bool on_int64(std::int64_t value, json::string_view /*text*/, error_code& /*error*/) { return set(value); }
    bool on_uint64(std::uint64_t /*value*/, json::string_view /*text*/, error_code& /*error*/) { return set(-1); }
    bool on_double(double value, json::string_view /*text*/, error_code& /*error*/) {
        const auto whole = value >= 0 && value < 0x1p53 ? static_cast<std::int64_t>(value) : -1;
        return set(static_cast<double>(whole) == value ? whole : -1);
    }
    bool on_bool(bool /*value*/, error_code& /*error*/) { return set(-1); }

    static bool on_null(error_code& /*error*/) { return true; }
    static bool on_number_part(json::string_view /*part*/, error_code& /*error*/) { return true; }
    static bool on_comment_part(json::string_view /*part*/, error_code& /*error*/) { return true; }
    static bool on_comment(json::string_view /*part*/, error_code& /*error*/) { return true; }
    static bool on_document_begin(error_code& /*error*/) { return true; }
    static bool on_document_end(error_code& /*error*/) { return true; }

private:
    enum Level : std::uint8_t { outside, lanes, lane, tasks, task, syncs, sync };

    bool open(bool is_expected) {
        if (foreign_depth_ > 0 || !is_expected) {
            ++foreign_depth_;
        } else {
            level_ = static_cast<Level>(level_ + 1);
        }
        return true;
    }

    bool close() {
        if (foreign_depth_ > 0) return --foreign_depth_, true;
        if (level_ == sync) task_.syncs.push_back(std::exchange(sync_, {}));
        if (level_ == task) lane_.tasks.push_back(std::exchange(task_, {}));
        if (level_ == lane) deliver_(std::exchange(lane_, {}));
        if ((level_ == sync || level_ == task) && ++entries_ > max_core_entries) {
            throw std::length_error(fmt::format("has more than {} entries", max_core_entries));
        }
        level_ = static_cast<Level>(level_ - 1);
        return true;
    }

    bool add(json::string_view part) {
        text_.append(part);
        return true;
    }

    std::string* text_field() {
        if (foreign_depth_ > 0) return nullptr;
        if (level_ == lane && key_ == "coreType") return &lane_.type;
        if (level_ == task && key_ == "name") return &task_.name;
        return level_ == sync && key_ == "type" ? &sync_.type : nullptr;
    }

    bool set(std::int64_t value) {
        if (foreign_depth_ > 0) return true;
        if (level_ == task) {
            if (key_ == "seqNo") task_.device_task = value;
            if (key_ == "taskId") task_.task_id = value;
            if (key_ == "leafIndex" || key_ == "subGraphId") task_.leaf = value;
            if (key_ == "execStart") task_.start = value;
            if (key_ == "execEnd" || key_ == "end") task_.end = value;
        } else if (level_ == lane) {
            if (key_ == "blockIdx") lane_.block = value;
            if (key_ == "freq") lane_.ticks_per_us = value;
        } else if (level_ == sync) {
            if (key_ == "idx") sync_.index = value;
            if (key_ == "time") sync_.time = value;
        }
        return true;
    }

    const Deliver& deliver_;
    Level level_ = outside;
    std::size_t foreign_depth_ = 0;
    bool has_array_ = false;
    std::size_t entries_ = 0;
    std::string key_;
    std::string text_;  ///< the parts so far of a key or a string
    JsonLane lane_;
    JsonTask task_;
    JsonSync sync_;
};

}  // namespace

std::string feed_json(std::istream& text, const WriteJson& write) {
    std::string chunk(64 << 10, '\0');
    std::uint64_t offset = 0;
    error_code error;
    for (bool has_more = true; has_more && !error;) {
        has_more = text.read(chunk.data(), static_cast<std::streamsize>(chunk.size())).good();
        std::string_view piece{chunk.data(), static_cast<std::size_t>(text.gcount())};
        if (offset == 0) piece = text::without_bom(piece);
        const std::size_t blanks = std::min(piece.find_first_not_of(" \t\r\n"), piece.size());
        const std::size_t used = write(has_more, piece, error).value_or(blanks);
        offset += used;
        if (!error && used < piece.size()) error = json::error::extra_data;
    }
    if (error == json::error::incomplete) return offset == 0 ? "is empty" : "is cut short";
    return error ? fmt::format("is not valid JSON from byte {} on: {}", offset, error.message()) : "";
}

std::string read_json_lanes(std::istream& text, const Deliver& deliver) {
    json::basic_parser<Handler> parser{json::parse_options{}, deliver};
    const std::string problem = feed_json(text, [&](bool has_more, std::string_view piece, error_code& error) {
        return parser.done() ? std::nullopt
                             : std::optional{parser.write_some(has_more, piece.data(), piece.size(), error)};
    });
    parser.handler().break_off();
    return !problem.empty() || parser.handler().has_array() ? problem : "holds no array of cores";
}

}  // namespace npupipe::actors
