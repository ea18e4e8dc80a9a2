#pragma once

#include <fragsight/codebook.hpp>

#include "tests/support/support.hpp"

namespace fragsight::test {

/// Seeded points about that many centres, which lie a unit apart in each dimension.
cv::Mat blobs(int points, int length, int centres, double spread, int seed = 1);

// What must hold with CUDA and without.
void checkNearestAgainstReference(Cuda cuda);
void checkNearestWhereRoundingHurts(Cuda cuda);
void checkBadVectorsAreNamed(Cuda cuda);
void checkKMeansMatchesOpenCv(Cuda cuda);
void checkKMeansOnDuplicates(Cuda cuda);

}  // namespace fragsight::test
