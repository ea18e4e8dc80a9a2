//!version 2
// Dense optical flow by pyramidal Lucas-Kanade: how far each pixel of the frame before has moved, in pixels.

//!param int radius = 3 from 1 to 15              // A window has 2 * radius + 1 pixels a side
//!param int steps = 4 from 1 to 20               // Gauss-Newton steps at each level
//!param float damping = 0.001 from 0.000001 to 1  // Holds the flow still where a window is flat

//!pass grey
//!input frame
//!format r32f
vec4 pass(ivec2 p) { return vec4(dot(read(frame, p).rgb, vec3(0.299, 0.587, 0.114))); }

//!pyramid scaled
//!input grey
//!format r32f
//!levels 4

//!pass flow
//!over scaled
//!input scaled, previous.scaled, coarser.flow
//!format rg32f
vec4 pass(ivec2 p) {
  if (frameIndex == 0) return vec4(0);
  vec2 centre = vec2(p) + 0.5, gain = vec2(targetSize) / vec2(coarser.flow.size);
  vec2 moved = gain * bilinear(coarser.flow, centre / gain).xy;
  for (int step = 0; step < steps; ++step) {
    mat2 structure = mat2(damping);
    vec2 mismatch = vec2(0);
    for (int y = -radius; y <= radius; ++y) {
      for (int x = -radius; x <= radius; ++x) {
        ivec2 q = p + ivec2(x, y);
        vec2 gradient = 0.5 * vec2(read(previous.scaled, q + ivec2(1, 0)).r - read(previous.scaled, q - ivec2(1, 0)).r,
                                   read(previous.scaled, q + ivec2(0, 1)).r - read(previous.scaled, q - ivec2(0, 1)).r);
        structure += outerProduct(gradient, gradient);
        mismatch += gradient * (read(previous.scaled, q).r - bilinear(scaled, vec2(q) + 0.5 + moved).r);
      }
    }
    // A gradient tells nothing of what lies more than a pixel away.
    moved += clamp(inverse(structure) * mismatch, -1.0, 1.0);
  }
  return vec4(moved, 0, 0);
}

//!pass coloured  // Red is to the right and green is down
//!input flow0
vec4 pass(ivec2 p) { return vec4(0.5 + read(flow0, p).xy / 16.0, 0.5, 1); }
