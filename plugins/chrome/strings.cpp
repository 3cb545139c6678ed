#include "chrome/strings.hpp"

#include "output/json_writer.hpp"

namespace npupipe::chrome {

std::string quote(std::string_view bytes) { return output::quote(timeline::spell(bytes)); }

std::string_view Strings::quote_and_keep(timeline::Text text) {
    constexpr std::size_t entry_bytes = 64;
    last_ = quote(text.bytes());
    if (!text.is_lasting()) return last_;
    if (kept_bytes_ > max_kept_bytes) {
        by_address_.clear();
        kept_bytes_ = 0;
    }
    by_address_.emplace(text.bytes().data(), last_);
    kept_bytes_ += entry_bytes + last_.size();
    return last_;
}

}  // namespace npupipe::chrome
