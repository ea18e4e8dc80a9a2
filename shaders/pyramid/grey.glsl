// BT.601 in the fixed point of cv::cvtColor, so that a texture and a matrix give the same grey.

uint greyOf(uvec3 rgb) { return (rgb.r * 9798u + rgb.g * 19235u + rgb.b * 3735u + 16384u) >> 15; }
