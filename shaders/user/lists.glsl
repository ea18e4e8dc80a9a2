// Comes before a pass that reads a list. Row 0 has the list's length, and each further row is an item.

int lengthOf(Image list) { return int(read(list, ivec2(0)).r); }
vec4 boxOf(Image list, int item) { return read(list, ivec2(0, item + 1)); }
vec2 pointOf(Image list, int item) { return boxOf(list, item).xy + 0.5 * boxOf(list, item).zw; }
float scoreOf(Image list, int item) { return read(list, ivec2(1, item + 1)).r; }
int classOf(Image list, int item) { return int(read(list, ivec2(1, item + 1)).g); }
