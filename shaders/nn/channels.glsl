// A tensor for people and other shaders: each four channels are a picture, and the pictures lie one below the other.
// It expects no macros.

uniform ivec4 lengths;  // Of the columns, the rows, the channels and the images.
uniform ivec4 strides;

vec4 pass(ivec2 p) {
  int picture = p.y / lengths.y;
  int picturesOfImage = (lengths.z + 3) / 4;
  ivec4 at = ivec4(p.x, p.y % lengths.y, picture % picturesOfImage * 4, picture / picturesOfImage);
  ivec4 offsets = at * strides;
  vec4 values = vec4(0);
  for (int i = 0; i < min(4, lengths.z - at.z); ++i)
    values[i] = tensor0(offsets.x + offsets.y + offsets.z + offsets.w + i * strides.z);
  return values;
}
