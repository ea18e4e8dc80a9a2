#include <fragsight/pipeline_base.hpp>

#include "passes/core/pipeline.hpp"

namespace fragsight {

PipelineBase::PipelineBase(std::unique_ptr<Pipeline> pipeline) : pipeline_(std::move(pipeline)) {}
PipelineBase::PipelineBase(PipelineBase&&) noexcept = default;
PipelineBase& PipelineBase::operator=(PipelineBase&&) noexcept = default;
PipelineBase::~PipelineBase() = default;

void PipelineBase::replace(std::unique_ptr<Pipeline> pipeline) { pipeline_ = std::move(pipeline); }
void PipelineBase::submit(const cv::Mat& image) { pipeline_->submit(exclusiveFrame(image)); }
void PipelineBase::submit(const TextureView& texture) { pipeline_->submit(Frame(texture)); }
void PipelineBase::submit(const Frame& frame) { pipeline_->submit(frame); }
bool PipelineBase::ready() { return pipeline_->ready(); }
int PipelineBase::inFlight() const { return pipeline_->inFlight(); }
Executor PipelineBase::executor() const { return pipeline_->executor(); }
bool PipelineBase::usesCuda() const { return pipeline_->usesCuda(); }
const std::vector<PassTime>& PipelineBase::passTimes() const { return pipeline_->passTimes(); }
std::vector<std::string> PipelineBase::textureNames() const { return pipeline_->textureNames(); }
TextureView PipelineBase::texture(std::string_view name) const { return pipeline_->texture(name); }

}  // namespace fragsight
