//!version 2
// Histogram equalisation of a picture's grey levels.

#include "grey.glsl"

//!pass grey
//!input frame
//!format r8
vec4 pass(ivec2 p) { return vec4(greyLevel(read(frame, p)) / 255.0); }

//!histogram counts
//!input grey

//!minimum darkest
//!input grey

//!pass table  // For each level, the share of the other pixels than the darkest that are no brighter
//!input counts, darkest, grey
//!size counts
//!format r8
vec4 pass(ivec2 p) {
  int first = int(round(255.0 * read(darkest, ivec2(0)).r));
  float upTo = 0.0, others = float(grey.size.x * grey.size.y) - read(counts, ivec2(first, 0)).r;
  for (int bin = first + 1; bin <= p.x; ++bin) upTo += read(counts, ivec2(bin, 0)).r;
  return vec4((others == 0.0 ? float(p.x) : round(255.0 * upTo / others)) / 255.0);
}

//!pass equalised
//!input grey, table
//!format r8
vec4 pass(ivec2 p) { return read(table, ivec2(round(255.0 * read(grey, p).r), 0)); }
