// rank.glsl for a block of pixels to a thread. Neighbours interpolate between the same texels, so a block takes far
// fewer gathers than its pixels would each on their own. Its sides are odd, and at most 7.
// Macros: BLOCK_HEIGHT, BLOCK_WIDTH, GROUP_HEIGHT, GROUP_WIDTH, RANK_STEPS, EACH_CHANNEL, EACH_COLUMN,
// EACH_COLUMN_PAIR, EACH_ROW and EACH_ROW_PAIR.

#include "fft/tiles.glsl"
#include "rank_words.glsl"
#include "shapes.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

uniform sampler2DArray responses;
uniform int planes;  // The layers that this round fills.

const ivec2 kBlock = ivec2(BLOCK_WIDTH, BLOCK_HEIGHT);
const int kPixels = BLOCK_WIDTH * BLOCK_HEIGHT, kRow = BLOCK_WIDTH + 1;

#define EACH_PIXEL(statement) EACH_ROW(y, EACH_COLUMN(x, const int i = y * BLOCK_WIDTH + x; statement))

// `corner` lies amid the first pixel's four texels, whose weights are in the order of textureGather.
void interpolate(vec2 corner, int lane, vec4 weights, out float values[kPixels]) {
  vec2 texel = 1.0 / textureSize(responses, 0).xy;
  float t[kRow * (BLOCK_HEIGHT + 1)];
  EACH_ROW_PAIR(y, EACH_COLUMN_PAIR(x,
    vec4 four = textureGather(responses, vec3((corner + 2 * vec2(x, y)) * texel, lane));
    const int i = 2 * (y * kRow + x);
    t[i + kRow] = four.x; t[i + kRow + 1] = four.y; t[i + 1] = four.z; t[i] = four.w))
  EACH_PIXEL(values[i] = dot(vec4(t[i + y + kRow], t[i + y + kRow + 1], t[i + y + 1], t[i + y]), weights))
}

void rankBlock(ivec2 first, int shape, out uint marked[kPixels]) {
  vec2 side = acrossOf(shape) * widthOf(shape) / 2;
  vec2 whole = floor(side), part = side - whole;
  vec4 weights = vec4(1 - part.x, part.x, part.x, 1 - part.x) * vec4(part.y, part.y, 1 - part.y, 1 - part.y);
  float light[kPixels], dark[kPixels], near[kPixels], far[kPixels];
  EACH_PIXEL(light[i] = dark[i] = 0)
  EACH_CHANNEL(channel,
    vec2 centre = first + ivec2(channel, shape >> 2) * targetSize;
    interpolate(centre + whole + 1, shape & 3, weights, near);
    interpolate(centre - whole, shape & 3, weights.zwxy, far);
    EACH_PIXEL(light[i] = max(light[i], min(near[i], -far[i])); dark[i] = max(dark[i], min(-near[i], far[i]))))
  EACH_PIXEL(marked[i] = uint(min(max(light[i], dark[i]), 1) * RANK_STEPS + 0.5) | (dark[i] > light[i] ? kDark : 0u))
}

void main() {
  int layer = int(gl_WorkGroupID.x) % LAYERS;
  ivec2 group = ivec2(gl_WorkGroupID.x / LAYERS, gl_WorkGroupID.y);
  ivec2 first = (group * ivec2(GROUP_WIDTH, GROUP_HEIGHT) + ivec2(gl_LocalInvocationID.xy)) * kBlock;
  // A tile's margin is wide enough to hold the middle of any block that has a valid pixel.
  int tileIndex = tileAt(min(first + kBlock / 2, targetSize - 1));
  ivec4 valid = tileIndex >= 0 && layer < planes ? validCorners(tileIndex) : ivec4(0);
  uvec2 words[kPixels];
  EACH_PIXEL(words[i] = uvec2(0))
  if (all(lessThan(first, valid.zw)) && all(greaterThan(first + kBlock, valid.xy))) {
    for (int pair = 0; pair < 2; ++pair) {
      uint low[kPixels], high[kPixels];
      rankBlock(first, 4 * layer + 2 * pair, low);
      rankBlock(first, 4 * layer + 2 * pair + 1, high);
      EACH_PIXEL(words[i] = uvec2(words[i].y, low[i] | (high[i] << 16)))
    }
  }
  EACH_PIXEL(
    ivec2 p = first + ivec2(x, y);
    if (all(lessThan(p, targetSize))) store(p, layer, inside(p, valid) ? uvec4(words[i], 0, 0) : uvec4(0)))
}
