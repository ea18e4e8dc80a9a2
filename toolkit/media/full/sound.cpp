#include "toolkit/media/full/sound.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "toolkit/media/full/channels.hpp"

namespace fragsight::media {

std::shared_ptr<Sound> Sound::of(AVFormatContext& file, int videoStream) {
  auto sound = std::make_shared<Sound>();
  const auto programOf = [&](int stream) { return av_find_program_from_stream(&file, nullptr, stream); };
  for (const AVStream* stream : std::span(file.streams, file.nb_streams)) {
    const AVCodecParameters& audio = *stream->codecpar;
    // A broadcast holds other channels too, and a phone's video may have a track that only its maker can read.
    if (audio.codec_type != AVMEDIA_TYPE_AUDIO || programOf(stream->index) != programOf(videoStream) ||
        audio.sample_rate <= 0 || channelCount(audio) <= 0 || avcodec_find_decoder(audio.codec_id) == nullptr)
      continue;
    const std::shared_ptr<AVCodecParameters> copy(allocated(avcodec_parameters_alloc()),
                                                  Freed<avcodec_parameters_free>());
    avcodec_parameters_copy(copy.get(), &audio);
    const AVDictionaryEntry* language = av_dict_get(stream->metadata, "language", nullptr, 0);
    sound->tracks_.push_back({copy, stream->time_base, language != nullptr ? language->value : "", stream->index});
  }
  sound->clocks_.resize(sound->tracks_.size());
  sound->waiting_ = std::vector<std::deque<Packet>>(sound->tracks_.size());
  return sound->tracks_.empty() ? nullptr : sound;
}

bool Sound::holds(int stream) const { return std::ranges::count(tracks_, stream, &Track::stream) > 0; }

void Sound::offer(const AVPacket& packet, double latest) {
  const std::size_t track = std::ranges::find(tracks_, packet.stream_index, &Track::stream) - tracks_.begin();
  if (track == tracks_.size()) return;
  const double tick = av_q2d(tracks_[track].timeBase);
  Clock& clock = clocks_[track];
  double time = packet.pts == AV_NOPTS_VALUE ? clock.end : static_cast<double>(packet.pts) * tick + clock.shift;
  // Where recordings were joined, the clock starts anew.
  if (clock.running && (time < clock.end - 1 || time > latest)) {
    clock.shift += clock.end - time;
    time = clock.end;
  }
  clock.running = true;
  clock.end = time + static_cast<double>(packet.duration) * tick;

  const std::scoped_lock lock(mutex_);
  std::deque<Packet>& waiting = waiting_[track];
  waiting.push_back({track, time, PacketPointer(allocated(av_packet_clone(&packet)))});
  bytes_ += packet.size + sizeof(AVPacket);
  // Nothing takes the packets while frames are passed over, or once the drawing has failed.
  constexpr std::size_t kMaxBytes = 32'000'000;
  for (; bytes_ > kMaxBytes && !waiting.empty(); waiting.pop_front())
    bytes_ -= waiting.front().packet->size + sizeof(AVPacket);
}

void Sound::setOrigin(double seconds) {
  const std::scoped_lock lock(mutex_);
  origin_ = seconds;
}

void Sound::clear() {
  const std::scoped_lock lock(mutex_);
  for (std::deque<Packet>& waiting : waiting_) waiting.clear();
  bytes_ = 0;
  std::ranges::fill(clocks_, Clock());
}

std::vector<Sound::Packet> Sound::takeUntil(double time) {
  const std::scoped_lock lock(mutex_);
  std::vector<Packet> due;
  for (std::deque<Packet>& waiting : waiting_) {
    for (; !waiting.empty() && waiting.front().time - origin_ < time; waiting.pop_front()) {
      bytes_ -= waiting.front().packet->size + sizeof(AVPacket);
      due.emplace_back(std::move(waiting.front())).time -= origin_;
    }
  }
  return due;
}

}  // namespace fragsight::media
