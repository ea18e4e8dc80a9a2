#include "passes/words/cuda/word_tables.hpp"

#include <array>
#include <cstring>
#include <opencv2/core.hpp>

#include "engine/arithmetic.hpp"
#include "passes/words/cuda/hopper.hpp"

namespace fragsight::cuda {
namespace {

struct Rounded {
  cv::Mat tiles;
  cv::Mat_<float> halfNorms;
};

/// Distances do not change when all is moved to the words' mean, and there 16 bits go furthest.
Rounded roundWords(const cv::Mat& words, cv::Mat_<float>& mean, WordTables& tables) {
  cv::Mat negated = cv::repeat(mean, words.rows, 1) - words;
  // The largest value comes to about 64, which leaves vectors a thousand times that range.
  int exponent = 0;
  std::frexp(cv::norm(negated, cv::NORM_INF), &exponent);
  tables.scale = std::ldexp(1.F, std::min(6 - exponent, 100));
  // From a round mean, vectors of bytes lose nothing to 16 bits.
  for (float& value : mean) value -= std::remainder(value, 1 / tables.scale);
  negated = cv::Mat(cv::repeat(mean, words.rows, 1) - words) * tables.scale;
  cv::Mat halves;
  cv::Mat rounded;
  negated.convertTo(halves, CV_16F);
  halves.convertTo(rounded, CV_32F);

  const int slices = slicesOf(words.cols);
  const int padded = tables.hopperBlocks > 0 ? roundUp(words.rows, kWordsInChunk)
                                             : roundUp(words.rows, 2 * kWordsInTile) + 2 * kWordsInTile;
  Rounded result{cv::Mat::zeros(padded * slices, kValuesInSlice, CV_16U), cv::Mat_<float>(1, padded, 1e30F)};
  for (int word = 0; word < words.rows; ++word) {
    for (int first = 0; first < words.cols; first += kValuesInSlice) {
      const int row = (word / kWordsInTile * slices + first / kValuesInSlice) * kWordsInTile + word % kWordsInTile;
      std::copy_n(halves.ptr<ushort>(word) + first, std::min(kValuesInSlice, words.cols - first),
                  result.tiles.ptr<ushort>(row));
    }
    const double norm = cv::norm(rounded.row(word));
    const double moved = cv::norm(rounded.row(word), negated.row(word));
    result.halfNorms(word) = static_cast<float>(norm * norm / 2);
    tables.longest = std::max(tables.longest, static_cast<float>(norm + moved));
    if (moved > 0)
      tables.roundingPart = std::max(tables.roundingPart, static_cast<float>(moved / cv::norm(negated.row(word))));
  }
  return result;
}

/// A `WordChunk` in each row.
cv::Mat chunksOf(const Rounded& rounded) {
  constexpr int kPairs = sizeof(WordChunk::pairs) / sizeof(unsigned);
  constexpr int kPairsInSlice = kWordsInTile * kValuesInSlice / 2;
  cv::Mat chunks(rounded.halfNorms.cols / kWordsInChunk, sizeof(WordChunk), CV_8U);
  const uchar* pairs = rounded.tiles.data;
  for (int i = 0; i < chunks.rows; ++i, pairs += sizeof(WordChunk::pairs)) {
    WordChunk& chunk = *chunks.ptr<WordChunk>(i);
    for (int to = 0; to < kPairs; ++to) {
      const int from = to / kPairsInSlice * kPairsInSlice + to % 32 * 4 + to / 32 % 4;
      std::memcpy(&chunk.pairs[to], pairs + from * sizeof(unsigned), sizeof(unsigned));
    }
    std::memcpy(chunk.halfNorms, &rounded.halfNorms(i * kWordsInChunk), sizeof chunk.halfNorms);
  }
  return chunks;
}

}  // namespace

WordTables uploadWords(engine::Device& device, const engine::CudaStream& stream, const cv::Mat& words,
                       engine::CudaMemory& memory) {
  WordTables tables{};
  tables.count = words.rows;
  tables.length = words.cols;
  cv::Mat_<float> mean;
  cv::reduce(words, mean, 0, cv::REDUCE_AVG);
  if (slicesOf(words.cols) == kHopperSlices) tables.hopperBlocks = hopperBlocks();
  Rounded rounded = words.cols <= kMaxTensorCoreLength ? roundWords(words, mean, tables) : Rounded();
  if (tables.hopperBlocks > 0) rounded = {chunksOf(rounded), {}};

  const std::array<cv::Mat, 5> parts{rounded.tiles, rounded.halfNorms, mean, words.clone(),
                                     words.t()};  // The first three stay aligned.
  const auto bytesOf = [](const cv::Mat& part) { return part.empty() ? 0 : part.total() * part.elemSize(); };
  std::vector<std::byte> all;
  std::array<std::size_t, parts.size()> starts{};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    starts[i] = all.size();
    const auto* bytes = reinterpret_cast<const std::byte*>(parts[i].data);
    all.insert(all.end(), bytes, bytes + bytesOf(parts[i]));
  }
  memory.reserve(device, engine::CudaMemory::Kind::Device, all.size());
  engine::checkCuda(cudaMemcpyAsync(memory.data(), all.data(), all.size(), cudaMemcpyHostToDevice, stream.get()),
                    "uploading the words");
  engine::checkCuda(cudaStreamSynchronize(stream.get()), "uploading the words");

  const auto floatsOf = [&](int part) {
    return reinterpret_cast<const float*>(static_cast<const std::byte*>(memory.data()) + starts[part]);
  };
  tables.tiles = static_cast<const uint4*>(memory.data());
  tables.halfNorms = floatsOf(1);
  tables.mean = floatsOf(2);
  tables.rows = floatsOf(3);
  tables.columns = floatsOf(4);
  return tables;
}

}  // namespace fragsight::cuda
