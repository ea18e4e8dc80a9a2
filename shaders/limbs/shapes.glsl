// The twelve limbs, each a size at an angle, that one round looks for. A texel holds four, and a layer one texel.

layout(std140) uniform Shapes { vec4 shapes[12]; };

vec2 alongOf(int shape) { return shapes[shape].xy; }
vec2 acrossOf(int shape) { return vec2(-shapes[shape].y, shapes[shape].x); }
float lengthOf(int shape) { return shapes[shape].z; }  // 0 in a spare place.
float widthOf(int shape) { return shapes[shape].w; }
