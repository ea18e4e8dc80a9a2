// The fragment executor, which calls `pass` for each fragment.
//
// Expects the macros of target.glsl, its STORES, and these:
//   EACH_LAYER(index, statement)         repeats the statement for each of the LAYERS
//   EACH_DRAWN_LAYER(index, statement)   repeats the statement for each of the DRAWN_LAYERS

layout(location = 0) out TEXEL drawnLayers[DRAWN_LAYERS];

void main() {
  ivec2 p = ivec2(gl_FragCoord.xy);
#if LAYERED
  TEXEL value[LAYERS];
  pass(p, value);
  EACH_DRAWN_LAYER(layer, drawnLayers[layer] = fragsightEncode(value[layer]))
#if STORES
  // Layers beyond the device's draw buffers.
  EACH_LAYER(layer, if (layer >= DRAWN_LAYERS) store(p, layer, value[layer]))
#endif
#else
  drawnLayers[0] = fragsightEncode(pass(p));
#endif
}
