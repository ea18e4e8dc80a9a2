// The models as they were, with zeros in one object's rows. The target may be taller than they are by those rows.

uniform sampler2D models;
uniform ivec2 rows;  // The first, and the one after the last.

vec4 pass(ivec2 p) { return p.y >= rows.x && p.y < rows.y ? vec4(0) : texelFetch(models, p, 0); }
