//!param float gain = 2 from 0 to 10  // How much brighter
//!param int offset = 0
//!param bool negate = false

//!pass scaled
//!input frame
vec4 pass(ivec2 p) { return (negate ? -gain : gain) * read(frame, p) + float(offset); }

//!pass total
//!input scaled, previous.total
//!format r32f
vec4 pass(ivec2 p) { return read(scaled, p) + read(previous.total, p); }
