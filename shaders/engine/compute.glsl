// The compute executor, which calls `pass` once in each thread.
//
// Expects the macros of target.glsl, and these:
//   PASS_GROUP_WIDTH, PASS_GROUP_HEIGHT   the size in texels of a work group's tile; the width is even
//   EACH_LAYER(index, statement)          repeats the statement for each of the LAYERS

// Threads go down columns two texels wide, so that any four in a row form a square, as fragments do.
// On NVIDIA's GPUs the pyramid's resampling takes half as long as with threads along a row.
layout(local_size_x = 2, local_size_y = PASS_GROUP_HEIGHT, local_size_z = PASS_GROUP_WIDTH / 2) in;

void main() {
  uvec3 thread = gl_LocalInvocationID;
  ivec2 p = ivec2(gl_WorkGroupID.x * PASS_GROUP_WIDTH + 2 * thread.z + thread.x, gl_GlobalInvocationID.y);
  if (any(greaterThanEqual(p, targetSize))) return;
#if LAYERED
  TEXEL value[LAYERS];
  pass(p, value);
  EACH_LAYER(layer, store(p, layer, value[layer]))
#else
  store(p, 0, pass(p));
#endif
}
