#include "passes/scenes/embedder.hpp"

#include <opencv2/core.hpp>

#include "engine/fail.hpp"

namespace fragsight {

SceneEmbedder::SceneEmbedder(engine::Workspace& workspace, const SceneEmbedding& embedding)
    : size_(embedding.size),
      uploader_(workspace, 4),
      batcher_(workspace, embedding.model,
               {.network = {.pixels = embedding.pixels, .order = embedding.order}, .antialias = true},
               [area = embedding.area](nn::BatchOutputs& outputs) { outputs.listMeans(area); }) {}

void SceneEmbedder::submit(const Frame& frame) {
  const std::array crops{nn::Crop{size_, {{}, cv::Size2f(frame.size())}}};
  jobs_.push_back(batcher_.add(uploader_.textureOf(frame, true), crops));
}

WordVector SceneEmbedder::collect() {
  const std::shared_ptr<const nn::Batcher::Job> job = std::move(jobs_.front());
  jobs_.pop_front();
  batcher_.wait(*job);
  times_ = job->times;
  const std::vector<float>& values = job->numbers.front();
  const double norm = cv::norm(values);
  if (!std::isfinite(norm)) fail(ErrorKind::Model, "the network's embedding holds NaN or infinity; check --pixels");
  WordVector vector;
  for (int i = 0; i < std::ssize(values); ++i) {
    if (values[i] != 0) vector.emplace_back(i, values[i] / norm);
  }
  return vector;
}

}  // namespace fragsight
