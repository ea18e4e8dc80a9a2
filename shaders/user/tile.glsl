// One tile of a convolution's result, gathered from the planes of its channels.

uniform sampler2DArray responses;
uniform ivec2 corner;
uniform int planeWidth;
uniform int channels;

float channel(ivec2 p, int index) {
  return texelFetch(responses, ivec3(corner + p + ivec2(min(index, channels - 1) * planeWidth, 0), 0), 0).r;
}

vec4 pass(ivec2 p) { return vec4(channel(p, 0), channel(p, 1), channel(p, 2), channel(p, 3)); }
