// A vec4 is two complex numbers, xy and zw, which go through every transform side by side.

vec2 times(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
vec4 times(vec4 a, vec2 b) { return vec4(times(a.xy, b), times(a.zw, b)); }
vec4 timesMinusI(vec4 a) { return vec4(a.y, -a.x, a.w, -a.z); }
vec4 conjugate(vec4 a) { return vec4(a.x, -a.y, a.z, -a.w); }
