#include "model/module_call.hpp"

#include "support/parsing.hpp"

namespace npupipe::actors {

ModuleName::ModuleName(core::Name name)
    : is_module{core::view(name).starts_with(module_prefix)},
      whole{core::view(name).substr(is_module ? module_prefix.size() : 0)},
      type{whole} {
    const std::size_t digits = whole.find_last_not_of("0123456789") + 1;
    const std::size_t end = whole.substr(0, digits).find_last_not_of(" _.#:-") + 1;
    if (digits == whole.size() || end == 0) return;
    number = text::number<std::uint16_t>(whole.substr(digits));
    type = whole.substr(0, end);
}

}  // namespace npupipe::actors
