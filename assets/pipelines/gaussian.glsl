//!version 1
// A Gaussian blur, first along the rows and then down the columns.

//!param float sigma = 2 from 0.1 to 50  // The standard deviation, in pixels

vec4 blur(Image image, ivec2 p, ivec2 axis) {
  int radius = int(ceil(3.0 * sigma));
  vec4 sum = vec4(0);
  float weights = 0.0;
  for (int i = -radius; i <= radius; ++i) {
    float weight = exp(-0.5 * float(i * i) / (sigma * sigma));
    sum += weight * read(image, p + i * axis);
    weights += weight;
  }
  return sum / weights;
}

//!pass across
//!input frame
vec4 pass(ivec2 p) { return blur(frame, p, ivec2(1, 0)); }

//!pass blurred
//!input across
vec4 pass(ivec2 p) { return blur(across, p, ivec2(0, 1)); }
