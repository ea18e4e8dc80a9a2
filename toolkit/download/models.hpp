#pragma once

#include <filesystem>

#include "toolkit/download/transfer.hpp"

namespace fragsight::download {

struct Request {
  std::string nameOrUrl;
  std::string from{};    ///< It is a mirror of a published model, whose hash still counts.
  std::string name{};    ///< By default a URL's model is named after its file.
  std::string sha256{};  ///< A published model has its own.
  bool replace = false;  ///< Whether another file of that name may be replaced.
};

struct Outcome {
  std::filesystem::path file;
  std::string sha256;
  bool verified = false;
  bool downloaded = false;  ///< Otherwise the cache had it.
};

/// Puts the model into the cache. If it throws, the cache is as it was.
Outcome getModel(const Request& request, const OnProgress& onProgress);

}  // namespace fragsight::download
