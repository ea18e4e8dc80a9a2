#include <fmt/format.h>
#include <cmath>

#include "passes/common/safetensors.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// No field has its default.
HogModel unusualModel() {
  return {.geometry = {.window = {12, 8},
                       .cell = {6, 4},
                       .block = {12, 8},
                       .stride = {6, 4},
                       .bins = 1,
                       .signedBins = true,
                       .norm = HogNorm::L2,
                       .clip = 0.25F,
                       .sigma = 3,
                       .epsilon = 5,
                       .gamma = false,
                       .colour = false,
                       .border = Border::Replicate,
                       .antialias = true},
          .weights = {1, 2, -2, 0.5F},
          .bias = -1,
          .object = {1, 2, 10, 4.5F},
          .threshold = 0.75F,
          .scaleStep = 1.25};
}

/// `unusualModel` in format version 1, written out by the letter of docs/models.md. Every release must open it.
std::string versionOneFile() {
  const std::string header =
      R"({"__metadata__": {"kind": "hog-detector", "format_version": "1",
    "geometry": "{\"window\":[12,8],\"cell\":[6,4],\"block\":[12,8],\"stride\":[6,4],\"bins\":1,\"signed_bins\":true,)"
      R"(\"norm\":\"l2\",\"clip\":0.25,\"sigma\":3,\"epsilon\":5,\"gamma\":false,\"colour\":false,)"
      R"(\"border\":\"replicate\",\"antialias\":true}",
    "detection": "{\"object\":[1,2,10,4.5],\"threshold\":0.75,\"scale_step\":1.25}"},
    "weights": {"dtype": "F32", "shape": [1, 1, 4], "data_offsets": [0, 16]},
    "bias": {"dtype": "F32", "shape": [1], "data_offsets": [16, 20]}})";
  const std::string length{
      static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256), 0, 0, 0, 0, 0, 0};
  return length + header + std::string("\0\0\x80\x3F\0\0\0\x40\0\0\0\xC0\0\0\0\x3F\0\0\x80\xBF", 20);
}

HogModel loadBytes(const std::string& bytes) {
  const TemporaryFolder folder;
  writeText(folder / "given.model", bytes);
  return HogModel::load(folder / "given.model");
}

}  // namespace

TEST_CASE("a file of format version 1 opens whole") { CHECK(loadBytes(versionOneFile()) == unusualModel()); }

TEST_CASE("a saved model loads the same") {
  const TemporaryFolder folder;
  for (const HogModel& model : {unusualModel(), smallModel(), HogModel::people()}) {
    model.save(folder / "model.safetensors");
    CHECK(HogModel::load(folder / "model.safetensors") == model);
  }
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  checkError([&] { smallModel().save(folder.path() + "/no/such"); }, ErrorKind::File, {"no/such", "No such file"});
}

TEST_CASE("a model's class and smallest size survive its file, and an older file has neither") {
  HogModel model = smallModel();
  model.className =
      "Stra\xC3\x9F"
      "enschild \"30\"";
  model.minSize = 9.5F;
  CHECK(HogModel::fromBytes(model.toBytes()) == model);
  const HogModel older = HogModel::fromBytes(versionOneFile());
  CHECK((older.className.empty() && !older.minSize));
  model.minSize = 0;
  checkError([&] { model.check(); }, ErrorKind::Argument, {"minimum size"});
}

TEST_CASE("finite weights whose sum would overflow are refused") {
  HogModel model = smallModel();
  std::ranges::fill(model.weights, 3e38F);
  checkError([&] { model.check(); }, ErrorKind::Argument, {"overflow"});
}

TEST_CASE("OpenCV 5's true and false are read in YAML") {
  const auto loaded = [](const char* gamma, const char* isSigned) {
    return loadBytes(fmt::format("%YAML 1.2\n---\nhog: !!opencv-object-detector-hog\n   winSize: [ 16, 16 ]\n"
                                 "   blockSize: [ 16, 16 ]\n   blockStride: [ 8, 8 ]\n   cellSize: [ 16, 16 ]\n"
                                 "   nbins: 2\n   winSigma: 4.\n   L2HysThreshold: 0.2\n   gammaCorrection: {}\n"
                                 "   signedGradient: {}\n   SVMDetector: [ 1., 2., 3. ]\n",
                                 gamma, isSigned))
        .geometry;
  };
  CHECK(loaded("true", "false") == loaded("1", "0"));
  CHECK(loaded("false", "true") == loaded("0", "1"));
  CHECK((loaded("true", "false").gamma && loaded("false", "true").signedBins));
  checkError([&] { loaded("maybe", "0"); }, ErrorKind::Model, {"gammaCorrection"});
}

TEST_CASE("the paper's model has the paper's geometry") {
  const HogGeometry geometry = HogModel::paper().geometry;
  CHECK(geometry.window == cv::Size(64, 128));
  CHECK((geometry.cell == cv::Size(8, 8) && geometry.stride == geometry.cell && geometry.block == geometry.cell * 2));
  CHECK((geometry.bins == 8 && !geometry.signedBins && geometry.norm == HogNorm::L2));
  CHECK((!geometry.colour && !geometry.gamma));
}

TEST_CASE("other files are refused by name, with the reason") {
  const auto refused = [](const std::string& bytes, const char* reason) {
    checkError([&] { loadBytes(bytes); }, ErrorKind::Model, {"given.model", reason});
  };
  const auto with = [](const char* key, const char* value) {
    TensorFile file = TensorFile::decode(versionOneFile());
    file.metadata[key] = value;
    return file.encode();
  };
  refused(with("format_version", "2"), "update fragsight");
  refused(with("format_version", "x"), "damaged");
  refused(with("kind", "face-network"), "a face-network model");
  refused(with("kind", ""), "not one of fragsight's");
  refused(with("geometry", "{}"), "window");
  refused(versionOneFile().substr(0, 100), "cut short");
  refused(versionOneFile().substr(0, versionOneFile().size() - 1), "cut short");
  refused("", "empty");
  refused("some notes", "neither");
  refused("%YAML:1.0\n---\ncascade:\n  stages: 3\n", "winSize");
  checkError([] { HogModel::load("absent.safetensors"); }, ErrorKind::File, {"absent.safetensors", "No such file"});
}

TEST_CASE("a hole in a saved model's weights is noticed") {
  const TemporaryFolder folder;
  smallModel().save(folder / "m");
  std::string bytes = readText(folder / "m");
  std::fill_n(bytes.end() - 100, 8, '\0');
  checkError([&] { loadBytes(bytes); }, ErrorKind::Model, {"given.model", "damaged", "crc32"});
}

TEST_CASE("a file with damaged bytes loads as a sound model or is refused") {
  cv::RNG random(1);
  int refusals = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string bytes = versionOneFile();
    const int at = random.uniform(0, static_cast<int>(bytes.size()));
    bytes[at] = trial % 2 == 0 ? static_cast<char>(random.uniform(0, 256)) : "0123456789-e"[random.uniform(0, 12)];
    try {
      const HogModel model = loadBytes(bytes);
      CHECK_NOTHROW(model.check());
    } catch (const Error& error) {
      CHECK(error.kind() == ErrorKind::Model);
      ++refusals;
    }
  }
  CHECK(refusals > 1000);
}

TEST_CASE("an unsound model is refused with the field's name") {
  const auto refused = [](const char* word, void (*spoil)(HogModel&)) {
    HogModel model = smallModel();
    spoil(model);
    checkError([&] { model.check(); }, ErrorKind::Argument, {word});
  };
  refused("cell", [](HogModel& model) { model.geometry.cell.width = 0; });
  refused("whole number of cells", [](HogModel& model) { model.geometry.cell.width = 7; });
  refused("strides", [](HogModel& model) { model.geometry.window.width += 1; });
  refused("fit", [](HogModel& model) { model.geometry.window.width = 8; });
  refused("signed bins", [](HogModel& model) { model.geometry.norm = HogNorm::PerCell; });
  refused("weights", [](HogModel& model) { model.weights.pop_back(); });
  refused("finite", [](HogModel& model) { model.weights[3] = NAN; });
  refused("object", [](HogModel& model) { model.object.x = 1; });
}
