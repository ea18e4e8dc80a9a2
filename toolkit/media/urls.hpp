#pragma once

#include <string>
#include <string_view>

namespace fragsight::media {

/// Whether it starts with a scheme and "://".
bool isUrl(std::string_view input);

/// With asterisks for the password before its host, and for any value that is named as a secret.
std::string withoutPassword(std::string url);

}  // namespace fragsight::media
