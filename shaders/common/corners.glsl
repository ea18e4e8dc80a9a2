// A rectangle is an ivec4: its first corner, and the one just past its last.

bool inside(ivec2 p, ivec4 corners) { return all(greaterThanEqual(p, corners.xy)) && all(lessThan(p, corners.zw)); }
