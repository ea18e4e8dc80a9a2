#pragma once

#include "toolkit/media/video.hpp"

namespace fragsight::media {

/// Opens /dev/video`index`, whose frames come as BGR.
std::unique_ptr<Video> openCamera(int index, const VideoOptions& options);

}  // namespace fragsight::media
