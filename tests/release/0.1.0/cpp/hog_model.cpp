#include <fragsight/hog_model.hpp>

#include "check.hpp"

using namespace fragsight;

namespace {

void checkGeometry() {
  const HogGeometry usual{{64, 128}, {8, 8}, {16, 16}, {8, 8}, 9,    false,           HogNorm::L2Hys,
                          0.2F,      4,      1,        true,   true, Border::Reflect, false};
  CHECK(usual == HogGeometry() && as<cv::Size>(usual.grid()) == cv::Size(7, 15) && as<int>(usual.depth()) == 36);
  usual.check();
  const HogGeometry named{.window = {24, 32},
                          .cell = {4, 4},
                          .block = {8, 8},
                          .stride = {2, 2},
                          .bins = 6,
                          .signedBins = true,
                          .norm = HogNorm::L2,
                          .clip = 0.3F,
                          .sigma = 2,
                          .epsilon = 3,
                          .gamma = false,
                          .colour = true,
                          .border = Border::Replicate,
                          .antialias = true};
  CHECK(named != usual);
  CHECK(named ==
        HogGeometry{
            {24, 32}, {4, 4}, {8, 8}, {2, 2}, 6, true, HogNorm::L2, 0.3F, 2, 3, false, true, Border::Replicate, true});
  CHECK(HogGeometry{.norm = HogNorm::PerCell}.grid() == cv::Size(8, 16));
  CHECK_THROWS(Argument, HogGeometry{.border = Border::Zero}.check());
}

void checkOpenCv() {
  std::vector<float> coefficients(3780, 0.5F);
  const HogModel unbiased = HogModel::fromOpenCv(coefficients);
  CHECK(unbiased.weights == coefficients && unbiased.bias == 0 && unbiased.object.height < 128);
  coefficients.resize(37);
  coefficients.back() = -2;
  const HogModel small = HogModel::fromOpenCv({coefficients.data(), 37}, {.window = {16, 16}});
  CHECK(small.bias == -2 && small.object == cv::Rect2f(0, 0, 16, 16));

  // As cv::HOGDescriptor::save writes it.
  for (const char* name : {"hog.xml", "hog.yml", "hog.json", "hog.xml.gz"}) {
    cv::FileStorage file(scratch(name), cv::FileStorage::WRITE);
    file.startWriteStruct("hog", cv::FileNode::MAP, "opencv-object-detector-hog");
    file << "winSize" << cv::Size(16, 16) << "blockSize" << cv::Size(16, 16) << "blockStride" << cv::Size(8, 8);
    file << "cellSize" << cv::Size(8, 8) << "nbins" << 9 << "derivAperture" << 1 << "winSigma" << 4.0;
    file << "histogramNormType" << 0 << "L2HysThreshold" << 0.2 << "gammaCorrection" << 1 << "nlevels" << 64;
    file << "signedGradient" << 0 << "SVMDetector" << coefficients;
    file.release();
    CHECK(HogModel::load(scratch(name)) == small);
  }
}

}  // namespace

void checkHogModel() {
  checkGeometry();
  checkOpenCv();
  const HogModel empty;
  CHECK(empty.weights.empty() && empty.bias == 0 && empty.threshold == 0 && as<double>(empty.scaleStep) == 1.05);
  CHECK_THROWS(Argument, empty.check());

  const std::vector<float> weights(36, 0.25F);
  const HogModel model{.geometry = {.window = {16, 16}},
                       .weights = weights,
                       .bias = 1,
                       .object = {2, 2, 12, 12},
                       .threshold = 3,
                       .scaleStep = 1.5};
  CHECK(model == HogModel{{{16, 16}}, weights, 1, {2, 2, 12, 12}, 3, 1.5});
  model.check();
  model.save(scratch("hog.safetensors"));
  CHECK(HogModel::load(scratch("hog.safetensors").string()) == model);
  CHECK(HogModel::people() != HogModel::paper() && HogModel::paper().geometry.norm == HogNorm::L2);
  CHECK_THROWS(File, HogModel::load("missing.safetensors"));
  CHECK_THROWS(Model, HogModel::load("stored/models/faces-direct.safetensors"));

  // Every field of a stored model comes back.
  const HogModel stored = HogModel::load("stored/models/every-field.safetensors");
  CHECK(stored.geometry == HogGeometry{{24, 16},
                                       {4, 4},
                                       {8, 8},
                                       {8, 8},
                                       6,
                                       true,
                                       HogNorm::L2Hys,
                                       0.25F,
                                       3,
                                       2,
                                       false,
                                       false,
                                       Border::Replicate,
                                       true});
  CHECK(stored.bias == -1.5F && stored.object == cv::Rect2f(1, 2, 20, 12));
  CHECK(stored.threshold == 0.75F && stored.scaleStep == 1.25 && stored.weights.size() == 144);
  for (int index = 0; const float weight : stored.weights) CHECK(weight * 64 == index++);
}
