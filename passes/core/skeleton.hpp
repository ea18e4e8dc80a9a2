#pragma once

#include <array>
#include <string_view>
#include <utility>

// The points of a body and of a face, for the pipelines that find them and the formats that hold them.
namespace fragsight {

/// These are in COCO's order. Left and right are the person's own.
inline constexpr std::array<std::string_view, 17> kKeypointNames{
    "nose",           "left_eye",   "right_eye",   "left_ear",   "right_ear",   "left_shoulder",
    "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist", "left_hip",
    "right_hip",      "left_knee",  "right_knee",  "left_ankle", "right_ankle"};

/// Each joins two keypoints.
inline constexpr std::array<std::pair<int, int>, 19> kBones{{{15, 13},
                                                             {13, 11},
                                                             {16, 14},
                                                             {14, 12},
                                                             {11, 12},
                                                             {5, 11},
                                                             {6, 12},
                                                             {5, 6},
                                                             {5, 7},
                                                             {6, 8},
                                                             {7, 9},
                                                             {8, 10},
                                                             {1, 2},
                                                             {0, 1},
                                                             {0, 2},
                                                             {1, 3},
                                                             {2, 4},
                                                             {3, 5},
                                                             {4, 6}}};

/// A keypoint with a lower score is not drawn, and a label calls it hidden.
inline constexpr float kSureKeypoint = 0.3F;

/// In an upright face each pair goes from the picture's left to its right.
inline constexpr std::array<std::string_view, 5> kLandmarkNames{"right_eye", "left_eye", "nose", "right_mouth",
                                                                "left_mouth"};

}  // namespace fragsight
