#pragma once

#include "passes/words/word_search.hpp"

namespace fragsight {

/// `kMeans` on a search that the caller keeps. Only the assignment step is the search's.
Clustering kMeans(WordSearch& search, const cv::Mat& points, int clusters, const KMeansOptions& options);

}  // namespace fragsight
