// Comes before both of an ISF file's shaders.

vec4 IMG_NORM_PIXEL(sampler2D image, vec2 position) { return texture(image, position); }
vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_PIXEL(sampler2D image, vec2 position) { return texture(image, position / IMG_SIZE(image)); }
vec4 IMG_THIS_NORM_PIXEL(sampler2D image) { return texture(image, isf_FragNormCoord); }
vec4 IMG_THIS_PIXEL(sampler2D image) { return IMG_THIS_NORM_PIXEL(image); }

// Version 1 of the format has these names.
#define vv_FragNormCoord isf_FragNormCoord
#define vv_vertShaderInit isf_vertShaderInit
