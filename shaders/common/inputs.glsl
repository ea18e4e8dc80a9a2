// Declares and reads the layered input of a pass whose time goes on its fetches. llvmpipe calls a function for each
// texelFetch, but puts an imageLoad in line.
// Macros: SOFTWARE.

#if SOFTWARE
#define FLOAT_LAYERS(format) layout(format) readonly uniform image2DArray
#define UINT_LAYERS(format) layout(format) readonly uniform uimage2DArray
#define texelOf(layers, p) imageLoad(layers, p)
#else
#define FLOAT_LAYERS(format) uniform sampler2DArray
#define UINT_LAYERS(format) uniform usampler2DArray
#define texelOf(layers, p) texelFetch(layers, p, 0)
#endif
