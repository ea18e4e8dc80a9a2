#include "tests/support/support.hpp"

#if FRAGSIGHT_CUDA
#include "passes/pyramid/cuda/pyramid.hpp"
#include "passes/pyramid/pyramid.hpp"
#include "tests/support/atlas.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("CUDA: the pyramid has the very pixels of the shaders'") {
  if (skipWithoutCuda()) return;
  engine::Device& device = deviceOf(context());
  const engine::Device::Scope scope(device);
  const engine::CudaScope cudaScope(context().cuda().index);
  const engine::CudaStream stream(device);
  CudaPyramid pyramid(device, stream);
  engine::Workspace workspace(context(), {});
  Pyramid twin(workspace, {.grain = {8, 4}, .border = Border::Replicate, .antialias = true});
  FrameUploader uploader(workspace, 1);

  for (const cv::Mat& image : {picture({333, 201}, 1), picture({256, 96}, 3), picture({1, 1}, 1),
                               picture({140, 90}, 1)(cv::Rect(3, 2, 129, 9)), picture({17, 260}, 3)}) {
    CAPTURE(image.size());
    // From enlarged to past the last octave, and more patches than one launch takes.
    std::vector<Patch> patches;
    for (int i = -4; i < 36; ++i) {
      const double scale = std::exp2(-i / 7.0);
      const cv::Size level(cvCeil(image.cols * scale), cvCeil(image.rows * scale));
      patches.push_back({level, {-5, -3, (level.width + 17) / 8 * 8, (level.height + 9) / 4 * 4}});
    }
    const std::vector<Sheet> sheets = packSheets(patches, 2048);
    REQUIRE(sheets.size() == 1);
    twin.plan(image.size(), sheets);
    twin.load(uploader.upload(image, false));
    twin.render(0);
    const cv::Mat expected = readAtlas(workspace);

    pyramid.upload(image);
    pyramid.halve();
    const cv::Mat sheet(sheets[0].size, CV_8U);
    REQUIRE(cudaMemcpyAsync(sheet.data, pyramid.render(sheets[0]), sheet.total(), cudaMemcpyDeviceToHost,
                            stream.get()) == cudaSuccess);
    REQUIRE(cudaStreamSynchronize(stream.get()) == cudaSuccess);
    for (const Patch& patch : sheets[0].patches) {
      const cv::Rect area(patch.origin, patch.area.size());
      checkClose(sheet(area), expected(area), 0);
    }
  }
}
#else
TEST_CASE("CUDA pyramid") { CHECK(fragsight::test::skipWithoutCuda()); }
#endif
