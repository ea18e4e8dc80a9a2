#include "toolkit/outputs/ledger.hpp"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/outputs/descriptor.hpp"

namespace fragsight::outputs {
namespace {

namespace fs = std::filesystem;

constexpr int kLedgerVersion = 1;

std::size_t hashOf(const std::string& text) { return std::hash<std::string>()(text); }

std::string lineFor(const char* verb, const fs::path& file, const Digest& digest, const std::string& part) {
  return nlohmann::json::array({verb, asText(file.filename()), asText(part), digest.size(), digest.text()}).dump();
}

std::uintmax_t sizeOrZero(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  return error ? 0 : size;
}

}  // namespace

Ledger::Folder& Ledger::folderOf(const fs::path& file) {
  const fs::path list = file.parent_path() / kLedgerName;
  Folder& folder = folders_[list];
  const std::uintmax_t size = sizeOrZero(list);
  if (size < folder.bytesRead) folder = {};
  if (size == folder.bytesRead) return folder;
  std::ifstream lines(list, std::ios::binary);
  lines.seekg(static_cast<std::streamoff>(folder.bytesRead));
  for (std::string text; std::getline(lines, text) && !lines.eof(); folder.bytesRead += text.size() + 1) {
    const auto entry = nlohmann::json::parse(text, nullptr, false);
    if (entry.contains("format_version") && entry["format_version"] > kLedgerVersion) {
      fail(ErrorKind::File, "{} has format version {}, and this build reads up to {}; update fragsight", list.string(),
           entry["format_version"].dump(), kLedgerVersion);
    }
    if (!entry.is_array() || entry.size() != 5 || !entry[1].is_string() || !entry[2].is_string() ||
        !entry[3].is_number_unsigned() || !entry[4].is_string())
      continue;
    std::vector<Entry>& entries = folder.files[hashOf(entry[1])];
    const std::string part = entry[2];
    if (entry[0] == "is") std::erase_if(entries, [&](const Entry& earlier) { return earlier.part == part; });
    entries.push_back({part, entry[3], hashOf(entry[4])});
    if (entry[0] == "gone") entries.clear();
  }
  return folder;
}

std::vector<Ledger::Entry> Ledger::entriesOf(const fs::path& file, const std::string* part) {
  const std::scoped_lock lock(mutex_);
  const auto& files = folderOf(file).files;
  const auto found = files.find(hashOf(asText(file.filename())));
  std::vector<Entry> entries = found != files.end() ? found->second : std::vector<Entry>();
  if (part != nullptr)
    std::erase_if(entries, [text = asText(*part)](const Entry& entry) { return entry.part != text; });
  return entries;
}

bool Ledger::has(const fs::path& file, const Digest& digest, const std::string& part) {
  return std::ranges::any_of(entriesOf(file, &part), [&](const Entry& entry) {
    return entry.size == digest.size() && entry.checksum == hashOf(digest.text());
  });
}

bool Ledger::mentions(const fs::path& file, const std::string& part) { return !entriesOf(file, &part).empty(); }

bool Ledger::hasSize(const fs::path& file, std::uintmax_t size) {
  const std::string whole;
  return std::ranges::count(entriesOf(file, &whole), size, &Entry::size) > 0;
}

std::vector<std::string> Ledger::partsOf(const fs::path& file) {
  std::vector<std::string> parts;
  for (const Entry& entry : entriesOf(file, nullptr)) parts.push_back(entry.part);
  return parts;
}

void Ledger::announce(const fs::path& file, const Digest& digest, const std::string& part) {
  if (!has(file, digest, part)) append(file, lineFor("may be", file, digest, part));
}

void Ledger::settle(const fs::path& file, const Digest& digest, const std::string& part) {
  if (entriesOf(file, &part).size() != 1 || !has(file, digest, part)) append(file, lineFor("is", file, digest, part));
}

void Ledger::forget(const fs::path& file) {
  if (!entriesOf(file, nullptr).empty()) append(file, lineFor("gone", file, {}, {}));
}

void Ledger::append(const fs::path& file, const std::string& line) {
  const fs::path list = file.parent_path() / kLedgerName;
  const std::scoped_lock lock(mutex_);
  const std::uintmax_t whole = folderOf(file).bytesRead;
  // A full disk may have cut the last line short.
  std::string text = sizeOrZero(list) > whole ? "\n" : "";
  if (whole == 0) text += fmt::format("{{\"format_version\":{}}}\n", kLedgerVersion);
  text += line + '\n';
  const Descriptor descriptor(list, O_WRONLY | O_CREAT | O_APPEND);
  if (!descriptor || descriptor.write(text) != text.size()) failToWrite(file);
}

}  // namespace fragsight::outputs
