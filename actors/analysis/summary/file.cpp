#include "summary/file.hpp"

#include <fmt/core.h>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "support/parsing.hpp"

namespace npupipe::summary {
namespace {

namespace json = boost::json;

constexpr std::int64_t newest_format = 1;
constexpr std::uintmax_t max_bytes = 1 << 30;

template <class T>
const T& checked(std::string_view key, const T* found) {
    if (found == nullptr) throw std::runtime_error(fmt::format("'{}' is missing or not valid", key));
    return *found;
}

}  // namespace

Members::Members(const json::value& value) : object_{value.if_object()} {
    if (object_ == nullptr) throw std::runtime_error("an object is missing");
}

const json::value& Members::operator[](std::string_view key) const { return checked(key, object_->if_contains(key)); }

const json::array& Members::array(std::string_view key) const { return checked(key, (*this)[key].if_array()); }

std::string_view Members::text(std::string_view key) const { return checked(key, (*this)[key].if_string()); }

double Members::number(std::string_view key, double least) const {
    const json::value& value = (*this)[key];
    const bool is_valid =
        value.is_number() && value.to_number<double>() >= least && value.to_number<double>() <= 0x1p63;
    return checked(key, is_valid ? &value : nullptr).to_number<double>();
}

std::int64_t Members::integer(std::string_view key, std::int64_t most) const {
    const std::int64_t* value = (*this)[key].if_int64();
    return checked(key, value != nullptr && *value >= 0 && *value <= most ? value : nullptr);
}

void read(const std::filesystem::path& file, const std::function<void(const Members&)>& use) {
    std::ifstream stream{file, std::ios::binary};
    if (!stream) throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
    try {
        const std::uintmax_t size = std::filesystem::file_size(file);
        if (size > max_bytes) throw std::runtime_error("it is larger than 1 GiB");
        std::string bytes(size, '\0');
        stream.read(bytes.data(), std::ssize(bytes));
        json::monotonic_resource memory;
        boost::system::error_code error;
        const json::value root = json::parse(text::without_bom(bytes), error, &memory);
        if (error) throw std::runtime_error("it is not JSON in UTF-8: " + error.message());
        const Members top{root};
        if (top.number("format", 1) > newest_format) {
            throw std::runtime_error(fmt::format("its format is {}, and this release reads up to {}; upgrade npupipe",
                                                 top.number("format"), newest_format));
        }
        use(top);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(
            fmt::format("{} is no summary that npupipe can read: {}", file.string(), error.what()));
    }
}

}  // namespace npupipe::summary
