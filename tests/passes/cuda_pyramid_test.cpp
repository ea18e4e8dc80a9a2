#include "tests/support/support.hpp"

#include "passes/pyramid/cuda/pyramid.hpp"
#include "passes/pyramid/pyramid.hpp"
#include "tests/support/atlas.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("CUDA: the pyramid has the very pixels of the shaders'" * kNeedsCuda) {
  engine::Device& device = deviceOf(context());
  const engine::Device::Scope scope(device);
  const engine::CudaScope cudaScope(context().cuda().index);
  const engine::CudaStream stream(device);
  CudaPyramid pyramid(device, stream);
  engine::Workspace workspace(context(), {});
  Pyramid fallback(workspace, {.alignment = {8, 4}, .border = Border::Replicate, .antialias = true});
  FrameUploader uploader(workspace, 1);

  for (const cv::Mat& image : {picture({333, 201}, 1), picture({256, 96}, 3), picture({1, 1}, 1),
                               picture({140, 90}, 1)(cv::Rect(3, 2, 129, 9)), picture({17, 260}, 3)}) {
    CAPTURE(image.size());
    // From enlarged to past the last octave, and more tiles than one launch takes.
    std::vector<AtlasTile> tiles;
    for (int i = -4; i < 36; ++i) {
      const double scale = std::exp2(-i / 7.0);
      const cv::Size level(cvCeil(image.cols * scale), cvCeil(image.rows * scale));
      tiles.push_back({level, {-5, -3, (level.width + 17) / 8 * 8, (level.height + 9) / 4 * 4}});
    }
    const std::vector<AtlasPage> pages = packAtlas(tiles, 2048);
    REQUIRE(pages.size() == 1);
    fallback.plan(image.size(), pages);
    fallback.load(uploader.upload(image, false));
    fallback.render(0);
    const cv::Mat expected = readAtlas(workspace);

    pyramid.upload(image);
    pyramid.halve();
    const cv::Mat page(pages[0].size, CV_8U);
    REQUIRE(cudaMemcpyAsync(page.data, pyramid.render(pages[0]), page.total(), cudaMemcpyDeviceToHost, stream.get()) ==
            cudaSuccess);
    REQUIRE(cudaStreamSynchronize(stream.get()) == cudaSuccess);
    for (const AtlasTile& tile : pages[0].tiles) {
      const cv::Rect area(tile.origin, tile.area.size());
      checkClose(page(area), expected(area), 0);
    }
  }
}
