#include "torch_communication/long_text.hpp"

namespace npupipe::torch_communication {

void LongText::append(std::string_view text) {
    end_ += text;
    if (end_.size() < max_kept_bytes) return;
    pieces_.emplace_back(overflow_->append(end_.data(), end_.size()), end_.size());
    end_.clear();
}

void LongText::write(output::File& file) const {
    for (const auto& [at, size] : pieces_) {
        char* const out = file.room(size);
        overflow_->read(at, out, size);
        file.commit(out + size);
    }
    file.append(end_);
}

}  // namespace npupipe::torch_communication
