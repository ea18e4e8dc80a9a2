#include <limits>

#include <fragsight/pass.hpp>

#include "tests/engine/public/formats.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// Returns what a fragment pass, a compute pass and a kernel each make of the texels.
std::vector<cv::Mat> copyEveryWay(const cv::Mat& texels, Format from, Format to, const std::string& prefix = "") {
  Texture source(context(), from, texels.size());
  source.upload(texels);
  const std::string declaration = "uniform " + prefix + "sampler2D source;\n";
  std::vector<cv::Mat> results;
  for (const Executor executor : kExecutors) {
    Texture target(context(), to, texels.size());
    Pass(context(), {declaration + prefix + "vec4 pass(ivec2 p) { return texelFetch(source, p, 0); }"}, {executor})
        .run(target, {{"source", source}});
    results.push_back(target.read());
  }
  Texture target(context(), to, texels.size());
  Kernel(context(), {declaration + R"(layout(local_size_x = 1) in;
           void main() { ivec2 p = ivec2(gl_WorkGroupID.xy); store(p, texelFetch(source, p, 0)); })"})
      .run(target, texels.size(), {{"source", source}});
  results.push_back(target.read());
  return results;
}

}  // namespace

TEST_CASE("a pass or a kernel copies every format that can be a target, bit for bit") {
  for (const FormatCase& format : kFormatCases) {
    CAPTURE(format.name);
    const cv::Mat texels = randomTexels(format, {37, 21});
    const auto copy = [&] { return copyEveryWay(texels, format.format, format.format, format.prefix); };
    if (texels.channels() == 3) {
      checkError(copy, ErrorKind::Shader, {"cannot write its target", "1, 2 or 4 channels"});
    } else {
      for (const cv::Mat& result : copy()) checkClose(result, texels, 0);
    }
  }
}

TEST_CASE("shaders read sRGB colours as linear values, and alpha as it is stored") {
  cv::Mat_<cv::Vec4b> bytes(1, 256);
  for (int level = 0; level < 256; ++level) bytes(level) = cv::Vec4i(level, 255 - level, level / 2, level);
  cv::Mat colours(1, 256, CV_8UC3);
  cv::mixChannels(std::vector<cv::Mat>{bytes}, std::vector{colours}, {0, 0, 1, 1, 2, 2});
  for (const bool alpha : {true, false}) {
    const Format format = alpha ? Format::SRGBA8 : Format::SRGB8;
    for (const cv::Mat& result : copyEveryWay(alpha ? cv::Mat(bytes) : colours, format, Format::RGBA32F)) {
      for (int level = 0; level < 256; ++level) {
        const auto& texel = result.at<cv::Vec4f>(level);
        // Drivers decode by tables of their own precision, but each value must lie nearest to its own level.
        for (int channel = 0; channel < 3; ++channel) {
          CHECK(texel[channel] > srgbToLinear((bytes(level)[channel] - 0.5) / 255));
          CHECK(texel[channel] < srgbToLinear((bytes(level)[channel] + 0.5) / 255));
        }
        CHECK(cvRound(255 * texel[3]) == (alpha ? level : 255));
      }
    }
  }
}

TEST_CASE("an sRGB target holds the nearest encoded byte") {
  cv::Mat_<cv::Vec4f> linear(1, 257);
  cv::Mat_<cv::Vec4b> expected(1, 257);
  for (int level = 0; level < 256; ++level) {
    linear(level) = cv::Vec4d(srgbToLinear((level - 0.49) / 255), srgbToLinear(level / 255.0),
                              srgbToLinear((level + 0.49) / 255), (level + 0.49) / 255);
    expected(level) = cv::Vec4b::all(level);
  }
  linear(256) = {-3, 7, 0, 2};
  expected(256) = {0, 255, 0, 255};
  for (const cv::Mat& result : copyEveryWay(linear, Format::RGBA32F, Format::SRGBA8)) checkClose(result, expected, 0);
}

TEST_CASE("the executors store the same bytes for any values in an sRGB target") {
  cv::Mat linear(64, 64, CV_32FC4);
  cv::RNG(1).fill(linear, cv::RNG::UNIFORM, 0.0, 1.0);
  const std::vector<cv::Mat> results = copyEveryWay(linear, Format::RGBA32F, Format::SRGBA8);
  checkClose(results[1], results[0], 0);
  checkClose(results[2], results[0], 0);
}

TEST_CASE("an RGBA16F target holds the nearest 16-bit float") {
  cv::Mat_<float> values(16, 4 * 32);
  cv::RNG random(1);
  for (float& value : values) value = std::ldexp(random.uniform(1.0F, 2.0F), random.uniform(-14, 15));
  values.rowRange(0, 8) *= -1;
  const std::array ties{2049.0F, 2051.0F, 65519.0F, 0.0F};
  std::ranges::copy(ties, values.begin());
  cv::Mat expected;
  values.convertTo(expected, CV_16F);
  expected.convertTo(expected, CV_32F);
  for (const cv::Mat& result : copyEveryWay(values.reshape(4), Format::RGBA32F, Format::RGBA16F))
    checkClose(result.reshape(1), expected, 0);

  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const cv::Mat large(1, 1, CV_32FC4, cv::Scalar(65520, -1e30, 65504, 1e-30));
  for (const cv::Mat& result : copyEveryWay(large, Format::RGBA32F, Format::RGBA16F))
    CHECK(result.at<cv::Vec4f>(0) == cv::Vec4f(kInfinity, -kInfinity, 65504, 0));
}
