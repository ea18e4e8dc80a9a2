// A kernel lies in its plane with its centre at the first texel, wrapped around the edges as in the paper's Figure 7.
// Planes lie one below the other, four kernels to each.

uniform ivec2 planeSize;

int kernelPlane(ivec2 p) { return p.y / planeSize.y; }

ivec2 offsetFromCentre(ivec2 p) { return (p + planeSize / 2) % planeSize - planeSize / 2; }
