#pragma once

#include <string_view>

namespace fragsight::test {

/// Loads the bytes as a network, and plans it for passes and for kernels. Returns whether that worked. Throws
/// `std::logic_error` if a plan would have a layer overwrite what is still to be read, or read too many tensors.
bool fuzzNetwork(std::string_view bytes);

}  // namespace fragsight::test
