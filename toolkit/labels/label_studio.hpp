#pragma once

#include <string>
#include <string_view>

// Label Studio exports the names that its server has for the images, and not those that they came with.
namespace fragsight::labels {

/// The path in an address such as `/data/local-files/?d=day1/a.jpg`, `/data/upload/4/3fa91c07-a.jpg` or
/// `https://host/day1/a.jpg?key=1`. Any other name stays as it is.
std::string pathInAddress(std::string_view name);

/// Turns `%20` into a space, and so on.
std::string percentDecoded(std::string_view text);

/// Takes `3fa91c07-` or `3fa91c07__` from the front of the file's name, if it is there.
std::string withoutHash(std::string_view path);

/// An upload's name has underscores for spaces, and loses most punctuation.
std::string asUploaded(std::string_view path);

}  // namespace fragsight::labels
