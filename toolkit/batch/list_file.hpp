#pragma once

#include <functional>
#include <string>

namespace fragsight::batch {

/// Visits each name in a file, or with "-" in standard input. Names are one to a line, or each ended by a zero byte.
void forEachListed(const std::string& list, const std::function<void(const std::string&)>& visit);

}  // namespace fragsight::batch
