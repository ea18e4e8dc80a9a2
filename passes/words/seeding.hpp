#pragma once

#include "passes/words/word_search.hpp"

namespace fragsight {

/// Chooses centres among the points by greedy k-means++. `words` belongs to a search that has those points loaded.
cv::Mat seedCentres(WordSearch::Words& words, const cv::Mat& points, int clusters, const KMeansOptions& options);

}  // namespace fragsight
