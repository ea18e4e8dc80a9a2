// A record for each channel of each image, with the channel's mean. It expects no macros.

#include "nn/records.glsl"

uniform int channels;
uniform int area;

vec4 pass(ivec2 p) {
  int index = p.y * targetSize.x + p.x;
  float sum = 0.0;
  for (int i = 0; i < area; ++i) sum += tensor0(index * area + i);
  beginRecord(index / channels, index % channels, 1);
  record(sum / float(area));
  return vec4(0);
}
