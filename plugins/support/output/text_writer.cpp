#include "output/text_writer.hpp"

namespace npupipe::output {

TextWriter::TextWriter(Escape escape, std::string_view absent, std::size_t max_kept_bytes)
    : escape_{escape}, max_kept_bytes_{max_kept_bytes}, absent_{keep(0, absent)} {}

TextWriter::Entry TextWriter::keep(std::uint32_t id, std::string_view escaped) {
    const std::size_t offset = kept_.size() - chunk;
    kept_.insert(offset, escaped);
    return {id, static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(escaped.size())};
}

[[gnu::noinline]] char* TextWriter::escape_and_keep(char* out, const npupipe_text& text) {
    const std::string escaped = escape_({text.data, text.size});
    if (text.id != 0 && escaped.size() <= max_kept_bytes_ / 16) {
        if (kept_.size() + escaped.size() > max_kept_bytes_) {
            kept_.resize(absent_.size + chunk);
            entries_.clear();
        }
        const std::size_t place = text.id & places_mask_;
        if (place >= entries_.size()) entries_.resize(place + 1);
        entries_[place] = keep(text.id, escaped);
    }
    return out + escaped.copy(out, escaped.size());
}

}  // namespace npupipe::output
