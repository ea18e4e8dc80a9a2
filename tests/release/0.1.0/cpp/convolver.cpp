#include <fragsight/convolver.hpp>

#include "check.hpp"

using namespace fragsight;

void checkConvolver() {
  const ConvolverOptions usual;
  CHECK(usual.executor == Executor::Auto && usual.border == Border::Reflect && !usual.timePasses);
  const ConvolverOptions named{.executor = Executor::Compute, .border = Border::Zero, .timePasses = true};
  for (const auto& o : {named, ConvolverOptions{Executor::Compute, Border::Zero, true}})
    CHECK(o.executor == Executor::Compute && o.border == Border::Zero && o.timePasses);

  const Context context = Context::adopt();
  const cv::Mat image = cv::Mat_<uchar>({1, 4}, {10, 20, 30, 40});
  const cv::Mat shift = cv::Mat_<float>({1, 3}, {0, 0, 1});
  const std::vector<cv::Mat> kernels{shift, shift * 2};
  const auto holds = [](const cv::Mat& result, float first, double scale) {
    const cv::Mat expected = cv::Mat_<float>({1, 4}, {first, 10, 20, 30}) * scale;
    return result.type() == CV_32F && cv::norm(result, expected, cv::NORM_INF) < 0.01 * scale;
  };

  Convolver convolver = moved(Convolver(context, kernels, named));
  CHECK(std::as_const(convolver).executor() == Executor::Compute);
  const auto results = as<std::vector<cv::Mat>>(convolver.convolve(image));
  CHECK(results.size() == 2 && holds(results[0], 0, 1) && holds(results[1], 0, 2));
  checkInspection(context, convolver);
  CHECK(holds(convolver.convolve(context.wrap(upload(image))).at(0), 0, 1.0 / 255));
  CHECK(holds(convolver.convolve({upload(image), image.size(), Format::R8}).at(0), 0, 1.0 / 255));
  const auto all = as<std::vector<std::vector<cv::Mat>>>(convolver.convolveAll(std::vector<cv::Mat>{image, image * 2}));
  CHECK(all.size() == 2 && holds(all[1].at(1), 0, 4));

  Convolver reflecting = {context, {&shift, 1}};
  CHECK(holds(reflecting.convolve(image).at(0), 20, 1));
  CHECK(holds(Convolver(context, kernels, {.border = Border::Replicate}).convolve(image).at(0), 10, 1));
  CHECK_THROWS(Argument, Convolver(context, {}));
}
