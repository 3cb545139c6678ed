#include "pypto/json_items.hpp"

#include <fmt/core.h>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>
#include <stdexcept>
#include <string>
#include <utility>

#include "pypto/json_lanes.hpp"
#include "pypto/pypto_files.hpp"
#include "pypto/trace.hpp"
#include "support/parsing.hpp"

namespace npupipe::actors {
namespace {

/// The callbacks of Boost.JSON's parser.
class ItemHandler {
public:
    using Error = boost::system::error_code;
    using Text = boost::json::string_view;
    using Deliver = std::function<void(std::string_view, const boost::json::value&)>;

    static constexpr std::size_t max_object_size = 1 << 20;
    static constexpr std::size_t max_array_size = SIZE_MAX;
    static constexpr std::size_t max_key_size = 1 << 16;
    static constexpr std::size_t max_string_size = 1 << 20;

    explicit ItemHandler(const Deliver& deliver) : deliver_{deliver} { item_.reset(); }

    bool on_array_begin(Error& /*error*/) {
        const bool is_list = depth_ == 0 && !is_in_list_;
        is_in_list_ |= is_list;
        has_begun_ = true;
        depth_ += is_list ? 0 : 1;
        return true;
    }
    bool on_object_begin(Error& /*error*/) {
        depth_ += std::exchange(has_begun_, true) ? 1 : 0;
        return true;
    }
    bool on_array_end(std::size_t size, Error& /*error*/) {
        if (depth_ == 0) {
            is_in_list_ = false;
            return true;
        }
        item_.push_array(size);
        --depth_;
        return end_value();
    }
    bool on_object_end(std::size_t size, Error& /*error*/) {
        if (depth_ == 0) return true;
        item_.push_object(size);
        --depth_;
        return end_value();
    }

    bool on_key_part(Text part, std::size_t /*total*/, Error& /*error*/) { return add(part); }
    bool on_string_part(Text part, std::size_t /*total*/, Error& /*error*/) { return add(part); }
    bool on_key(Text part, std::size_t /*total*/, Error& /*error*/) {
        add(part);
        depth_ == 0 ? static_cast<void>(key_ = text_) : item_.push_key(text_);
        text_.clear();
        return true;
    }
    bool on_string(Text part, std::size_t /*total*/, Error& /*error*/) {
        item_.push_string(text_.append(part));
        text_.clear();
        return end_value();
    }
    bool on_int64(std::int64_t value, Text /*text*/, Error& /*error*/) {
        item_.push_int64(value);
        return end_value();
    }
    // No reader needs these values.
    bool on_uint64(std::uint64_t /*value*/, Text /*text*/, Error& error) { return on_null(error); }
    bool on_double(double /*value*/, Text /*text*/, Error& error) { return on_null(error); }
    bool on_bool(bool /*value*/, Error& error) { return on_null(error); }
    bool on_null(Error& /*error*/) {
        item_.push_null();
        return end_value();
    }

    static bool on_number_part(Text /*part*/, Error& /*error*/) { return true; }
    static bool on_comment_part(Text /*part*/, Error& /*error*/) { return true; }
    static bool on_comment(Text /*part*/, Error& /*error*/) { return true; }
    static bool on_document_begin(Error& /*error*/) { return true; }
    static bool on_document_end(Error& /*error*/) { return true; }

private:
    bool add(Text part) {
        text_.append(part);
        return true;
    }

    bool end_value() {
        if (depth_ > 0) return true;
        deliver_(key_, item_.release());
        item_.reset();
        return true;
    }

    const Deliver& deliver_;
    boost::json::value_stack item_;
    std::size_t depth_ = 0;  ///< within an item
    bool has_begun_ = false;
    bool is_in_list_ = false;
    std::string key_;
    std::string text_;  ///< the parts so far of a key or a string
};

}  // namespace

bool read_json_items(const std::filesystem::path& file, core::Account& account, const TakeJsonItem& take) {
    std::size_t items = 0;
    const ItemHandler::Deliver deliver = [&](std::string_view key, const boost::json::value& item) {
        if (++items > max_core_entries)
            throw std::runtime_error(fmt::format("{} has more than {} entries", file.native(), max_core_entries));
        if (!take(key, item)) account.note(core::reason::record_corrupt, 1, {.detail = file.native()});
    };
    boost::json::basic_parser<ItemHandler> parser{boost::json::parse_options{}, deliver};
    std::ifstream text = open_input(file);
    const std::string problem = feed_json(text, [&](bool has_more, std::string_view piece, ItemHandler::Error& error) {
        return parser.done() ? std::nullopt
                             : std::optional{parser.write_some(has_more, piece.data(), piece.size(), error)};
    });
    if (!problem.empty()) account.note(core::reason::file_damaged, 1, {.detail = file.native() + ' ' + problem});
    return problem.empty();
}

std::optional<std::int64_t> whole_number_in(const boost::json::value* value) {
    if (value != nullptr && value->is_int64()) return value->get_int64();
    return text::number<std::int64_t>(text_in(value));
}

const boost::json::value* member_of(const boost::json::value& item, std::string_view key) {
    return item.is_object() ? item.get_object().if_contains(key) : nullptr;
}

std::string_view text_in(const boost::json::value* value) {
    return value != nullptr && value->is_string() ? std::string_view{value->get_string()} : "";
}

}  // namespace npupipe::actors
