#pragma once

#include <string_view>

namespace fragsight::test {

/// Reads the bytes as a pipeline and as its tests, and returns whether they are a valid one of either. What follows a
/// form feed is the text of every file that it includes. Throws `std::logic_error` if a reader breaks a promise.
bool fuzzReaders(std::string_view bytes);

}  // namespace fragsight::test
