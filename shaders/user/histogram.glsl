// With VOTING, counts each texel's channels in their bins. Without, makes a texture of the counts and clears them.
// Macros: VOTING, BINS, CHANNELS, LOW, and SCALE, which is the number of bins in a unit.

layout(std430) restrict buffer Counts { uint counts[4 * BINS]; };

#if VOTING
uniform sampler2D values;

vec4 pass(ivec2 p) {
  vec4 value = texelFetch(values, p, 0);
  precise vec4 place = (value - (LOW)) * SCALE;
  ivec4 bins = ivec4(clamp(place, 0.0, float(BINS - 1)));
  for (int channel = 0; channel < CHANNELS; ++channel) {
    if (!isnan(value[channel])) atomicAdd(counts[4 * bins[channel] + channel], 1u);
  }
  return vec4(0);
}
#else
vec4 pass(ivec2 p) {
  vec4 result;
  for (int channel = 0; channel < 4; ++channel) result[channel] = float(atomicExchange(counts[4 * p.x + channel], 0u));
  return result;
}
#endif
