// Finds the telling part of a GPU kernel's name, which is often a C++ signature of several hundred letters.
#pragma once

#include <string_view>

namespace npupipe::imports {

/// The function in a kernel's full name: "gemv" for "void cublas::gemv<float, 4>(float*)". The name may be mangled.
std::string_view function_name(std::string_view kernel);

/// The same, unless that function only applies another one: "MulFunctor" for "elementwise_kernel<4, MulFunctor<int>>".
std::string_view kernel_type(std::string_view kernel);

}  // namespace npupipe::imports
