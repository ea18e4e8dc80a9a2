#pragma once

#include "toolkit/media/full/ffmpeg.hpp"
#include "toolkit/media/video_writer.hpp"

namespace fragsight::media {

/// Throws if FFmpeg has none for that encoding and container. `rgb` if it is to keep RGB pictures whole.
const AVCodec& chooseEncoder(const Encoding& encoding, const AVOutputFormat& container, bool rgb);

/// Puts the encoding into that encoder's own terms. The caller frees what it returns.
AVDictionary* settingsFor(const Encoding& encoding, AVCodecContext& encoder, bool live);

}  // namespace fragsight::media
