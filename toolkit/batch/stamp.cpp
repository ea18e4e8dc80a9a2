#include "toolkit/batch/stamp.hpp"

#include <fstream>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "passes/common/whole_file.hpp"
#include "toolkit/outputs/digest.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;

constexpr int kStampVersion = 2;

}  // namespace

Stamp::Stamp(const Settings& settings, const Inputs& inputs, const Task& task)
    : settings_(settings), inputs_(inputs), task_(task) {
  const fs::path output = fs::weakly_canonical(fs::absolute(settings.output));
  if (settings.format != ResultFormat::Yolo) {
    stem_ = output.parent_path() / ("." + output.filename().string());
    load();
    return;
  }
  // Each class in a folder of labels is a run of its own. Version 1 had one name for all.
  stem_ = output / fmt::format(".shard-{}-of-{}", settings.shard.index, settings.shard.count);
  load();
  const Json now = settingsFor(1);
  const Json before = earlier_.is_object() ? earlier_.value("settings", now) : now;
  const auto same = [&](const char* key) {
    return before.is_object() && before.value(key, Json()) == now.value(key, Json());
  };
  if (!earlier_.is_null() && same("the command") && same("--class")) return;
  outputs::Digest names;
  for (const ObjectClass& one : task.classes) names.add(names.size() == 0 ? one.name : '\n' + one.name);
  stem_ += "-" + names.text();
  load();
}

void Stamp::load() {
  const fs::path path = beside(".resume");
  earlier_ = fs::exists(path) ? Json::parse(std::ifstream(path), nullptr, false) : Json();
}

fs::path Stamp::beside(const char* extension) const { return fs::path(stem_) += extension; }

int Stamp::version() const {
  const bool stated = earlier_.contains("format_version") && earlier_["format_version"].is_number_integer();
  return stated ? earlier_["format_version"].get<int>() : 0;
}

Json Stamp::settingsFor(int version) const {
  Json identity = Json::object();
  for (const auto& [name, value] : settings_.identity) identity[name] = asText(value);
  outputs::Digest files;
  for (const fs::path& file : task_.files) files.add(outputs::Digest::ofFile(file).text());
  identity["the checksum of the model or pipeline"] = files.text();
  if (!settings_.keepsPictures() && !settings_.saveFolder && settings_.format != ResultFormat::Yolo) return identity;
  if (version == 1) {
    identity["the first input's place in the output folder"] = asText(inputs_.relative(0));
  } else {
    identity["the folder that the outputs are laid out from"] = asText(inputs_.root());
  }
  return identity;
}

std::string Stamp::inputsDigest() const {
  outputs::Digest digest;
  for (std::size_t source = 0; source < inputs_.size(); ++source) digest.add(inputs_.path(source) + '\0');
  return digest.text();
}

void Stamp::requireUsable(bool compare) const {
  if (earlier_.is_null()) return;
  const std::string path = beside(".resume");
  if (version() > kStampVersion)
    fail(ErrorKind::File, "{} has format version {}, and this build reads up to {}; update fragsight", path, version(),
         kStampVersion);
  if (version() < 1 || !earlier_.contains("settings") || !earlier_["settings"].is_object())
    fail(ErrorKind::File, "{} is damaged; delete it to resume without comparing the options", path);
  if (!compare) return;
  const Json now = settingsFor(version());
  Json names = earlier_["settings"];
  names.update(now);
  for (const auto& [name, ignored] : names.items()) {
    const Json was = earlier_["settings"].value(name, Json("not given"));
    const Json is = now.value(name, Json("not given"));
    if (was != is) {
      fail(ErrorKind::Argument,
           "cannot resume {}: {} was {} and is now {}; run it as before, or without --resume to start over",
           settings_.output, name, was.dump(), is.dump());
    }
  }
}

bool Stamp::intact() const {
  return ended() && earlier_["finished"] == outputs::Digest::ofFile(settings_.output).text();
}
bool Stamp::sameInputs() const { return earlier_.contains("inputs") && earlier_["inputs"] == inputsDigest(); }

void Stamp::begin(bool adopted) {
  current_ = {{"format_version", kStampVersion},
              {"settings", settingsFor(kStampVersion)},
              {"inputs", inputsDigest()},
              {"adopted", adopted}};
  writeWholeFile(beside(".resume"), current_.dump() + '\n');
}

void Stamp::end(bool failed) {
  current_["finished"] = outputs::Digest::ofFile(settings_.output).text();
  current_["failed"] = failed;
  writeWholeFile(beside(".resume"), current_.dump() + '\n');
}

}  // namespace fragsight::batch
