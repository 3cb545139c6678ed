#include "torch_communication/long_text.hpp"

#include <cerrno>
#include <system_error>

namespace npupipe::torch_communication {
namespace {

void check(bool is_good) {
    if (!is_good) throw std::system_error(errno, std::generic_category(), "cannot use a temporary file in /tmp");
}

}  // namespace

long Overflow::put(std::string_view text) {
    if (!file_) file_.reset(std::tmpfile());
    check(file_ && std::fseek(file_.get(), size_, SEEK_SET) == 0);
    check(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size());
    return std::exchange(size_, size_ + static_cast<long>(text.size()));
}

void Overflow::copy(long at, std::size_t size, output::File& to) {
    char* const out = to.room(size);
    check(std::fseek(file_.get(), at, SEEK_SET) == 0 && std::fread(out, 1, size, file_.get()) == size);
    to.commit(out + size);
}

void LongText::append(std::string_view text) {
    end_ += text;
    if (end_.size() < max_kept_bytes) return;
    pieces_.emplace_back(overflow_->put(end_), end_.size());
    end_.clear();
}

void LongText::write(output::File& file) const {
    for (const auto& [at, size] : pieces_) overflow_->copy(at, size, file);
    file.append(end_);
}

}  // namespace npupipe::torch_communication
