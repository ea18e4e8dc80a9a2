// Red is this frame's green, and green is that of the frame before.
//!pass copy
//!input frame, previous.copy
//!format rgba8
vec4 pass(ivec2 p) { return vec4(read(frame, p).g, read(previous.copy, p).r, 0.0, 1.0); }
