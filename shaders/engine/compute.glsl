// The compute executor.

layout(local_size_x = PASS_GROUP_WIDTH, local_size_y = PASS_GROUP_HEIGHT) in;

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(p, targetSize))) return;
#if LAYERED
  TEXEL value[LAYERS];
  pass(p, value);
  EACH_LAYER(layer, store(p, layer, value[layer]))
#else
  store(p, 0, pass(p));
#endif
}
