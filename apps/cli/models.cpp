#include "toolkit/download/models.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <map>
#include <memory>

#include <fragsight/network.hpp>

#include "apps/cli/commands.hpp"
#include "passes/common/model_cache.hpp"
#include "passes/common/text.hpp"

namespace fragsight::cli {
namespace {

std::string megabytes(std::uintmax_t bytes) { return fmt::format("{:.1f} MB", static_cast<double>(bytes) / 1e6); }

void listModels() {
  std::error_code missing;
  std::map<std::string, std::uintmax_t> held;
  for (const auto& entry : std::filesystem::directory_iterator(modelCache(), missing)) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() == ".onnx" || file.extension() == ".safetensors") held[file.stem()] = entry.file_size(missing);
  }
  for (const auto& [name, use, publisher, licence, bytes, url, sha256] : publishedModels()) {
    const auto own = held.find(std::string(name));
    const bool downloaded = own != held.end() && own->second == bytes;
    if (downloaded) held.erase(own);
    fmt::print("{:<14}{}\n{:14}{}, {}, {}{}\n{:14}{}\n\n", name, use, "", publisher, licence, megabytes(bytes),
               downloaded ? ", downloaded" : "", "", url);
  }
  for (const auto& [name, bytes] : held) fmt::print("{:<13} your own download, {}\n\n", asText(name), megabytes(bytes));
  fmt::print("`fragsight models get NAME` downloads one into {}. Its name then serves as --model.\n",
             asText(modelCache()));
}

/// One line that changes on a terminal, and a line every few seconds in a log.
class DownloadProgress {
 public:
  DownloadProgress() = default;
  DownloadProgress(const DownloadProgress&) = delete;
  DownloadProgress& operator=(const DownloadProgress&) = delete;
  ~DownloadProgress() {
    if (terminal_ && shown_ > 0) fmt::print(stderr, "\n");
  }

  void show(std::int64_t done, std::int64_t total) {
    using namespace std::chrono_literals;
    const auto now = std::chrono::steady_clock::now();
    if (done == 0 || done == shown_ || (now < next_ && done != total)) return;
    shown_ = done;
    next_ = now + (terminal_ ? 100ms : 5000ms);
    const std::string share = total > 0 ? fmt::format(" of {}, {}%", megabytes(total), 100 * done / total) : "";
    fmt::print(stderr, "{}{}{}{}", terminal_ ? "\r" : "", megabytes(done), share, terminal_ ? "\033[K" : "\n");
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  std::int64_t shown_ = 0;
  std::chrono::steady_clock::time_point next_;
};

void getModel(const download::Request& request) {
  const auto [file, sha256, verified, downloaded] = [&] {
    DownloadProgress progress;
    return download::getModel(request, [&](std::int64_t done, std::int64_t total) { progress.show(done, total); });
  }();
  fmt::print(
      stderr, "{} {}; give it as --model {}\n", downloaded ? "downloaded," : "it is there already,",
      verified ? "and its SHA-256 is right" : "with the SHA-256 " + sha256 + ", which nothing was checked against",
      file.stem().string());
  try {
    if (!verified && file.extension() == ".onnx") NetworkModel::load(file);
  } catch (const Error& error) {
    fmt::print(stderr, "but {}\n", error.what());
  }
  if (const PublishedModel* published = publishedModel(request.nameOrUrl))
    fmt::print(stderr, "it is published by {}, under the licence {}\n", published->publisher, published->licence);
  fmt::print("{}\n", file.string());
}

}  // namespace

void addModelsCommands(CLI::App& app) {
  const auto request = std::make_shared<download::Request>();
  CLI::App& models =
      *app.add_subcommand("models", "List published networks, or download one")->require_subcommand(0, 1);
  CLI::App& get = *models.add_subcommand("get", "Download a model into your cache, and print its path");
  get.add_option("model", request->nameOrUrl, "A name from the list, or the URL of any model")->required();
  get.add_option("--name", request->name, "What to call it; by default as its file is called");
  get.add_option("--sha256", request->sha256, "Keep it only if it has this hash");
  get.add_option("--from", request->from, "Take a listed model from this mirror; its hash is still checked")
      ->type_name("URL");
  get.add_flag("--force", request->replace, "Replace another model of that name");
  models.callback([request, &get] { return get.parsed() ? getModel(*request) : listModels(); });
}

}  // namespace fragsight::cli
