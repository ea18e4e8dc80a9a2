#include "toolkit/media/urls.hpp"

#include <algorithm>
#include <array>

#include "passes/common/text.hpp"

namespace fragsight::media {

bool isUrl(std::string_view input) {
  const std::size_t end = input.find("://");
  return end != 0 && end != std::string_view::npos &&
         lowerCased(input.substr(0, end)).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-") ==
             std::string::npos;
}

std::string withoutPassword(std::string url) {
  constexpr std::string_view kHidden = "***";
  // People do not escape what they type, so a password may hold '@', '/' or '#'. Hiding too much is the safe mistake.
  const std::size_t start = url.find("://") + 3;
  const std::size_t colon = url.find(':', start);
  if (const std::size_t at = url.rfind('@'); at != std::string::npos && colon < at && colon < url.find('/', start))
    url.replace(colon + 1, at - colon - 1, kHidden);
  // Cameras take these in the query or in the path, with any prefix.
  constexpr auto kSecrets =
      std::to_array<std::string_view>({"password", "passwd", "pass", "pas", "psw", "pwd", "pw", "?p", "&p",
                                       "passphrase", "token", "secret", "key", "signature", "sig", "auth"});
  for (std::size_t equals = url.find('='); equals != std::string::npos; equals = url.find('=', equals + 1)) {
    const std::string before = lowerCased(std::string_view(url).substr(0, equals));
    // Some recorders join their fields by underscores, and the channel is all that tells their cameras apart.
    const std::size_t end = std::min(url.find('&', equals), url.find("_channel=", equals));
    if (std::ranges::any_of(kSecrets, [&](std::string_view name) { return before.ends_with(name); }))
      url.replace(equals + 1, end - equals - 1, kHidden);
  }
  return url;
}

}  // namespace fragsight::media
