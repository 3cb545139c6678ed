#include "builtin.hpp"

namespace npupipe::actors {

std::vector<core::ComponentType> builtin_types() { return {}; }

}  // namespace npupipe::actors
