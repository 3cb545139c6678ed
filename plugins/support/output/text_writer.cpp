#include "output/text_writer.hpp"

namespace npupipe::output {

TextWriter::TextWriter(Escape escape, std::string_view absent) : escape_{escape}, absent_{keep(absent)} {}

TextWriter::Entry TextWriter::keep(std::string_view escaped) {
    const std::size_t offset = kept_.size() - chunk;
    kept_.insert(offset, escaped);
    return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(escaped.size())};
}

char* TextWriter::escape_and_keep(char* out, const npupipe_text& text) {
    const std::string escaped = escape_({text.data, text.size});
    if (text.id != 0 && text.id <= max_kept_id && kept_.size() + escaped.size() <= max_kept_bytes) {
        if (text.id >= entries_.size()) entries_.resize(text.id + 1);
        entries_[text.id] = keep(escaped);
    }
    return out + escaped.copy(out, escaped.size());
}

}  // namespace npupipe::output
