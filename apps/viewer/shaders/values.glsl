// A texture as the inspector shows it: planes of numbers, however the pipeline packs them.
//
// Macros:
//   PACKING       One of `kPackingNames`, each of which is a macro too.
//   SAMPLER       The type of `source`.
//   SOURCE_TEXEL  The type of its texels.
//   CHANNELS      With PLAIN, the planes in each layer.
//   RANK_STEPS    With RANKS, the rank of a score of 1.

uniform SAMPLER source;
uniform ivec2 size;    // Of a plane.
uniform int plane;     // The first that is shown.
uniform int planes;    // How many are: one, three colours, or a cell's bins.
uniform int strip;     // With HOG_GRADIENTS, the pixels that a texel's layers hold.
uniform int bins;

SOURCE_TEXEL fetch(ivec2 p, int layer) {
#ifdef source_LAYERS
  return texelFetch(source, ivec3(p, layer), 0);
#else
  return texelFetch(source, p, 0);
#endif
}

float valueAt(ivec2 p, int i) {
#if PACKING == PYRAMID
  return float((fetch(ivec2(p.x / 8, p.y), i)[p.x % 8 / 4] >> (p.x % 4 * 8)) & 255u);
#elif PACKING == OCTAVES
  return float((fetch(p / 2, i).x >> ((p.y % 2 * 2 + p.x % 2) * 8)) & 255u);
#elif PACKING == HOG_GRADIENTS
  uint word = fetch(ivec2(p.y, p.x / strip), p.x % strip / 4)[p.x % strip % 4];
  float root = float(word >> 16) / 65535.0;
  return i == 0 ? root * root : float(word & 0xFFFFu) / float(65536 / (bins + 1));
#elif PACKING == HOG_FEATURES
  return float((fetch(p, i / 8)[i % 8 / 2] >> (i % 2 * 16)) & 0xFFFFu) / 65535.0;
#elif PACKING == CNN_CHANNELS
#ifdef source_LAYERS
  return unpackHalf2x16(fetch(p / 2, p.y % 2 * 2 + p.x % 2)[i / 2])[i % 2];
#else
  return unpackHalf2x16(fetch(p, 0)[i / 2])[i % 2];
#endif
#elif PACKING == RANKS
  uint rank = fetch(p, i / 4)[i % 4 / 2] >> (i % 2 * 16);
  return float(rank & 0x7FFFu) / ((rank & 0x8000u) == 0u ? RANK_STEPS : -RANK_STEPS);
#elif PACKING == SPECTRA
  vec4 pair = fetch((p + (size + 1) / 2) % size, i / 2);
  return log(1.0 + length(i % 2 == 0 ? pair.xy : pair.zw)) / log(10.0);
#elif PACKING == SCENE_GRADIENTS
  return i == 0 ? float(fetch(p, 0).x >> 5) / 4.0 : float(fetch(p, 0).x & 31u);
#elif PACKING == TENSOR
  return fetch(p + ivec2(0, i / 4 * size.y), 0)[i % 4];
#else
  return float(fetch(p, i / CHANNELS)[i % CHANNELS]);
#endif
}
