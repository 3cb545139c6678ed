// Forwards to text/characters.hpp.
#pragma once

#include "text/characters.hpp"

namespace npupipe::output {

using text::Character;
using text::make_printable;
using text::take_character;

}  // namespace npupipe::output
