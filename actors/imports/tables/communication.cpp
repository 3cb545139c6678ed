#include "tables/communication.hpp"

#include <array>
#include <boost/json/basic_parser_impl.hpp>
#include <string>

#include "support/parsing.hpp"
#include "text/decimal.hpp"
#include "text/input_file.hpp"

namespace npupipe::imports {
namespace {

using boost::system::error_code;
using JsonText = boost::json::string_view;

/// The keys lead from the step through the kind and "name@group" to "Communication Time Info" and its figures.
class CommunicationHandler {
public:
    static constexpr std::size_t max_object_size = SIZE_MAX;
    static constexpr std::size_t max_array_size = SIZE_MAX;
    static constexpr std::size_t max_key_size = 16 << 10;
    static constexpr std::size_t max_string_size = SIZE_MAX;

    explicit CommunicationHandler(const TakeCollective& take) : take_{take} {}

    bool on_object_begin(error_code& /*error*/) {
        ++depth_;
        return true;
    }
    bool on_object_end(std::size_t /*size*/, error_code& /*error*/) {
        if (depth_-- != keys_.size() - 1) return true;
        std::string_view key = keys_[2];
        const std::string_view name = text::cut(key, '@');
        if (!name.starts_with("Total Op Info"))
            take_({name, key, keys_[0], keys_[1] == "p2p", start_ns_, duration_ns_, parts_ns_, bytes_, transit_ns_});
        start_ns_ = duration_ns_ = -1;
        parts_ns_.fill(-1);
        bytes_ = transit_ns_ = {};
        return true;
    }

    bool on_key_part(JsonText part, std::size_t /*size*/, error_code& /*error*/) { return hold(part); }
    bool on_key(JsonText part, std::size_t /*size*/, error_code& /*error*/) {
        hold(part);
        if (depth_ <= keys_.size()) keys_[depth_ - 1] = held_;
        if (depth_ == keys_.size() + 1) link_figure_ = held_;
        held_.clear();
        return true;
    }

    // A number is read from its text, so that no time passes through a double.
    bool on_number_part(JsonText part, error_code& /*error*/) { return hold(part); }
    bool on_int64(std::int64_t /*value*/, JsonText part, error_code& /*error*/) { return on_number(part); }
    bool on_uint64(std::uint64_t /*value*/, JsonText part, error_code& /*error*/) { return on_number(part); }
    bool on_double(double /*value*/, JsonText part, error_code& /*error*/) { return on_number(part); }

    static bool on_document_begin(error_code& /*error*/) { return true; }
    static bool on_document_end(error_code& /*error*/) { return true; }
    static bool on_array_begin(error_code& /*error*/) { return true; }
    static bool on_array_end(std::size_t /*size*/, error_code& /*error*/) { return true; }
    static bool on_string_part(JsonText /*part*/, std::size_t /*size*/, error_code& /*error*/) { return true; }
    static bool on_string(JsonText /*part*/, std::size_t /*size*/, error_code& /*error*/) { return true; }
    static bool on_bool(bool /*value*/, error_code& /*error*/) { return true; }
    static bool on_null(error_code& /*error*/) { return true; }
    static bool on_comment_part(JsonText /*part*/, error_code& /*error*/) { return true; }
    static bool on_comment(JsonText /*part*/, error_code& /*error*/) { return true; }

private:
    bool hold(JsonText part) {
        if (held_.size() < max_key_size) held_.append(part.data(), part.size());
        return true;
    }

    bool on_number(JsonText part) {
        hold(part);
        const auto scaled = [this](int power) {
            return read_decimal(held_).value_or(Decimal{}).scaled(power).value_or(-1);
        };
        if (depth_ == keys_.size() && keys_.back() == "Start Timestamp(us)") start_ns_ = scaled(3);
        if (depth_ == keys_.size() && keys_.back() == "Elapse Time(ms)") duration_ns_ = scaled(6);
        constexpr std::array parts{"Transit Time(ms)", "Wait Time(ms)", "Synchronization Time(ms)"};
        for (std::size_t i = 0; depth_ == keys_.size() && i < parts.size(); ++i) {
            if (keys_.back() == parts[i]) parts_ns_[i] = scaled(6);
        }
        for (std::size_t i = 0; depth_ == keys_.size() + 1 && i < listed_links.size(); ++i) {
            if (keys_.back() != listed_links[i]) continue;
            if (link_figure_ == "Transit Size(MB)") bytes_[i] = scaled(6);
            if (link_figure_ == "Transit Time(ms)") transit_ns_[i] = scaled(6);
        }
        held_.clear();
        return true;
    }

    const TakeCollective& take_;
    std::size_t depth_ = 0;
    std::array<std::string, 5> keys_;  ///< the latest at each depth
    std::string held_;                 ///< the parts of a key or a number
    std::int64_t start_ns_ = -1;
    std::int64_t duration_ns_ = -1;
    std::array<std::int64_t, 3> parts_ns_{-1, -1, -1};
    std::string link_figure_;  ///< the latest key inside a link of "Communication Bandwidth Info"
    std::array<std::int64_t, 4> bytes_{};
    std::array<std::int64_t, 4> transit_ns_{};
};

}  // namespace

void read_communication(const std::filesystem::path& path, Staging& staging, const TakeCollective& take) {
    constexpr std::size_t chunk_bytes = 256 << 10;
    boost::json::parse_options options;
    options.allow_invalid_utf8 = true;
    boost::json::basic_parser<CommunicationHandler> parser{options, take};
    InputFile file{path};
    error_code error;
    for (bool is_first = true, has_more = true; has_more && !error; is_first = false) {
        const std::string chunk = file.read(chunk_bytes);
        has_more = chunk.size() == chunk_bytes;
        const std::string_view text = is_first ? text::without_bom(chunk) : chunk;
        parser.write_some(has_more, text.data(), text.size(), error);
        staging.advance(chunk.size());
    }
    if (error) staging.account.note(core::reason::file_damaged, 1, {.detail = path.string() + ": " + error.message()});
}

}  // namespace npupipe::imports
