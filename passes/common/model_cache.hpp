#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

// The networks that `fragsight models` lists, and the folder into which it downloads them.
namespace fragsight {

struct PublishedModel {
  std::string_view name;
  std::string_view use;
  std::string_view publisher;
  std::string_view licence;
  std::uint64_t bytes;
  std::string_view url;  ///< It is the publisher's own, and no copy.
  std::string_view sha256;
};

std::span<const PublishedModel> publishedModels();

/// Null unless one has that name, in any letter case.
const PublishedModel* publishedModel(std::string_view name);

/// It may not exist yet. It is empty if the environment names no home.
std::filesystem::path modelCache();

/// The cache's file, if the path is just the name of a downloaded model and of no file. Otherwise the path itself.
std::filesystem::path findModel(const std::filesystem::path& path);

/// Throws, saying how to export it, if the path is that of one of PyTorch's own files.
void refuseCheckpoint(const std::filesystem::path& path);

/// Whether `--model` names a network, as opposed to a model of one of fragsight's own formats.
bool namesNetwork(const std::filesystem::path& path);

}  // namespace fragsight
