// Runs every pipeline on one picture: pipelines PICTURE.pgm SHADER.glsl
#include <iostream>

#include <fragsight/codebook.hpp>
#include <fragsight/convolver.hpp>
#include <fragsight/detector.hpp>
#include <fragsight/face_detector.hpp>
#include <fragsight/limb_finder.hpp>
#include <fragsight/scene_classifier.hpp>
#include <fragsight/shader_pipeline.hpp>
#include <fragsight/tracker.hpp>

#include "read_picture.hpp"

using namespace fragsight;

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: pipelines PICTURE.pgm SHADER.glsl");
  const cv::Mat picture = readPicture(argv[1]);
  const Context context = Context::headless();
  std::cout << "device: " << context.info().name << ", one of " << listDevices().size() << '\n';

  std::cout << "people: " << Detector(context, HogModel::people()).detect(picture).size() << '\n';
  std::cout << "faces: " << FaceDetector(context, FaceModel::standard()).detect(picture).size() << '\n';
  std::cout << "limbs: " << LimbFinder(context, {.sizes = {{22, 13}}, .maxLimbs = 5}).find(picture).size() << '\n';
  std::cout << "scene: " << SceneClassifier(context, SceneModel::standard()).classify(picture).label << '\n';

  Tracker tracker(context);
  const cv::Size2f size = picture.size();
  const Track first = tracker.add(picture, cv::Rect2f(size / 4.0F, size / 2.0F));
  const Track moved = tracker.track(picture.colRange(7, picture.cols)).front();
  std::cout << "moved by: " << cvRound(moved.box.x - first.box.x) << '\n';

  const std::array kernels{cv::Mat(9, 9, CV_32FC1, 1 / 81.0)};
  std::cout << "blurred: " << Convolver(context, kernels).convolve(picture).front().size() << '\n';

  cv::Mat rows;
  picture.convertTo(rows, CV_32F);
  const Clustering clustering = kMeans(context, rows, 4);
  std::cout << "the first row's cluster: " << Codebook(context, clustering.centres).nearest(rows).words.front() << '\n';

  for (const auto& [name, texture] : ShaderPipeline(context, argv[2]).run(picture))
    std::cout << "shader: " << name << ' ' << texture.size() << '\n';
} catch (const Error& error) {
  std::cerr << "fragsight: " << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
