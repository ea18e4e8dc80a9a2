#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace fragsight::bench {

/// One measurement. targets.toml finds it by its work, `subject` and `peer`.
struct Figure {
  std::string subject;  ///< The model or the part of the work, and how it is fed.
  std::string path;     ///< What ran it: an executor, CUDA, or a peer.
  double value = 0;
  std::string unit = "ms";
  bool peer = false;
  std::optional<double> megabytes{};  ///< On the device.
  std::string note{};
};

/// Prints figures as they come, and keeps them.
class Report {
 public:
  /// The figures that follow are of this work.
  void begin(const std::string& work);
  void add(const Figure& figure);
  void addPeer(const std::string& name, double milliseconds, const std::string& note);

  void saveJson(const std::filesystem::path& path, const std::string& device, bool software) const;

 private:
  std::string work_;
  std::vector<std::pair<std::string, Figure>> figures_;
};

}  // namespace fragsight::bench
