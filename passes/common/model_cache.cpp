#include "passes/common/model_cache.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "engine/fail.hpp"
#include "passes/common/safetensors.hpp"
#include "passes/common/text.hpp"

namespace fragsight {
namespace {

constexpr std::array kPublished{
    PublishedModel{
        "yunet", "faces: boxes and five landmarks", "OpenCV Zoo", "MIT", 232'589,
        "https://github.com/opencv/opencv_zoo/raw/main/models/face_detection_yunet/face_detection_yunet_2023mar.onnx",
        "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"},
    PublishedModel{"yolox-nano", "detect, people: COCO's 80 classes, fastest", "Megvii", "Apache-2.0", 3'659'407,
                   "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/yolox_nano.onnx",
                   "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d"},
    PublishedModel{"yolox-tiny", "detect, people: COCO's 80 classes, more accurate", "Megvii", "Apache-2.0", 20'219'662,
                   "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/yolox_tiny.onnx",
                   "427cc366d34e27ff7a03e2899b5e3671425c262ea2291f88bb942bc1cc70b0f7"},
    PublishedModel{"yolo11n", "detect, people: COCO's 80 classes, at 640 pixels", "Ultralytics", "AGPL-3.0", 10'930'182,
                   "https://github.com/ultralytics/assets/releases/download/v8.3.0/yolo11n.onnx",
                   "634279b40c07c6391472c51ad45b81ebc48706a9a1fe72dd3396322acd0c053b"},
    PublishedModel{"yolo11n-pose", "pose: people and their keypoints", "Ultralytics", "AGPL-3.0", 11'853'451,
                   "https://github.com/ultralytics/assets/releases/download/v8.3.0/yolo11n-pose.onnx",
                   "93e2866b0ce678f99b4dd88af0c12e9ea2edf079a361dc2ecbc6226b77ff6408"},
    PublishedModel{
        "mobilenetv2", "train scenes --features: an ImageNet classifier", "ONNX Model Zoo", "Apache-2.0", 13'964'571,
        "https://github.com/onnx/models/raw/main/validated/vision/classification/mobilenet/model/mobilenetv2-12.onnx",
        "c0c3f76d93fa3fd6580652a45618618a220fced18babf65774ed169de0432ad5"},
};

std::filesystem::path folderIn(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace

std::span<const PublishedModel> publishedModels() { return kPublished; }

const PublishedModel* publishedModel(std::string_view name) {
  const auto* found = std::ranges::find(kPublished, comparableName(name),
                                        [](const PublishedModel& model) { return comparableName(model.name); });
  return found == kPublished.end() ? nullptr : found;
}

std::filesystem::path modelCache() {
  if (auto own = folderIn("FRAGSIGHT_MODELS"); !own.empty()) return own;
  if (const auto cache = folderIn("XDG_CACHE_HOME"); cache.is_absolute()) return cache / "fragsight/models";
  const auto home = folderIn("HOME");
  return home.empty() ? home : home / ".cache/fragsight/models";
}

std::filesystem::path findModel(const std::filesystem::path& path) {
  std::error_code missing;
  // A folder of results may well be named after the model.
  if (path.has_parent_path() || (exists(path, missing) && !is_directory(path, missing))) return path;
  const PublishedModel* published = publishedModel(path.string());
  for (const std::string& name :
       {lowerCased(path.string()), std::string(published != nullptr ? published->name : "")}) {
    for (const char* extension : {"", ".onnx", ".safetensors"}) {
      if (std::filesystem::path cached = modelCache() / (name + extension); is_regular_file(cached, missing))
        return cached;
    }
  }
  return path;
}

void refuseCheckpoint(const std::filesystem::path& path) {
  std::string head(2, '\0');
  const std::string type = lowerCased(path.extension().string());
  if (type == ".pt" || type == ".pth") std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  if (head == "PK") {
    fail(ErrorKind::Model,
         "{0} is PyTorch's own file; export it to ONNX, in Ultralytics with `yolo export model={0} format=onnx`",
         path.string());
  }
}

bool namesNetwork(const std::filesystem::path& path) {
  // The shipped models keep their names, whatever has been downloaded.
  if (path == "default" || path == "paper") return false;
  const std::filesystem::path file = findModel(path);
  const bool named = lowerCased(file.extension().string()) == ".onnx";
  if (std::error_code missing; !is_regular_file(file, missing))
    return named || publishedModel(path.string()) != nullptr;
  std::string head(16, '\0');
  std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
  // An ONNX file starts with the tag of its version.
  return !TensorFile::recognises(head) && (named || head[0] == 0x08);
}

}  // namespace fragsight
