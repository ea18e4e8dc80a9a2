// Declares and reads an input of a pass whose time goes on its fetches. llvmpipe calls a function for each
// texelFetch, but puts an imageLoad in line.
// Macros: SOFTWARE.

#if SOFTWARE
#define FLOAT_TEXELS(format) layout(format) readonly uniform image2D
#define FLOAT_LAYERS(format) layout(format) readonly uniform image2DArray
#define UINT_LAYERS(format) layout(format) readonly uniform uimage2DArray
#define texelOf(texels, p) imageLoad(texels, p)
#else
#define FLOAT_TEXELS(format) uniform sampler2D
#define FLOAT_LAYERS(format) uniform sampler2DArray
#define UINT_LAYERS(format) uniform usampler2DArray
#define texelOf(texels, p) texelFetch(texels, p, 0)
#endif
