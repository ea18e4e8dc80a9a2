#include "passes/core/yuv_converter.hpp"

#include "engine/cuda_status.hpp"

namespace fragsight {

YuvConverter::YuvConverter(const Context& context, Executor executor, bool colour, int depth)
    : workspace_(context, {.executor = executor}),
      colour_(colour),
      uploader_(workspace_, depth),
      pass_(workspace_, "yuv", "common/yuv.glsl", engine::Defines().flag("COLOUR", colour)) {}

void YuvConverter::import(std::span<const Frame> frames) {
  if (!importer_) {
    [[maybe_unused]] const int device = engine::resolveCuda(workspace_.device(), Cuda::On).value();
#if FRAGSIGHT_CUDA
    importer_ = makePlaneImporter(workspace_.context(), device);
#endif
  }
  importer_->import(frames, colour_);
}

Frame YuvConverter::convert(const Frame& frame) {
  FrameData& data = dataOf(frame);
  const YuvImage& image = *data.yuv;
  if (image.onDevice && !data.uploadOn(workspace_.device())) import({&frame, 1});
  const TextureView planes = image.onDevice ? data.uploadOn(workspace_.device())->view()
                                            : uploader_.upload(colour_ ? image.bytes : image.luma(), false).texture;
  const cv::Matx43f byColumns = (colour_ ? image.colour.toRgb() : image.colour.toGrey()).t();
  std::vector<engine::Argument> arguments{
      {"planes", planes},
      {"fromYuv", engine::UniformData{&engine::uniformTypeOf(engine::UniformKind::Float, 3, 4), 1, byColumns.val}}};
  if (colour_) arguments.emplace_back("chromaRow", image.evenSize().height);
  engine::Texture& picture = workspace_.texture("picture", {colour_ ? Format::RGBA8 : Format::R8, image.size});
  pass_.run(picture, arguments);
  return Frame(picture.view(), frame.info());
}

}  // namespace fragsight
