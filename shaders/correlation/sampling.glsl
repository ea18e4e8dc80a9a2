// Reads the frame between its pixels. Beyond the frame, its edge goes on.

uniform sampler2D frame;
uniform ivec2 frameSize;
uniform bool bottomUp;
uniform bool isColour;

// The mean colour of a parallelogram. (0, 0) is the centre of the first pixel.
vec3 meanColour(vec2 centre, mat2 sides) {
  const float kPixelsInTap = 2.0, kMaxTaps = 3.0;
  vec2 taps = clamp(ceil(vec2(length(sides[0]), length(sides[1])) / kPixelsInTap), 1.0, kMaxTaps);
  vec2 texel = 1.0 / vec2(textureSize(frame, 0));
  vec2 last = vec2(frameSize - 1);
  vec3 sum = vec3(0);
  vec2 tap = vec2(0.5);
  // With the test at its top, a loop runs once more in software.
  do {
    vec2 place = clamp(centre + sides * (tap / taps - 0.5), vec2(0), last);
    if (bottomUp) place.y = last.y - place.y;
    sum += textureLod(frame, (place + 0.5) * texel, 0.0).rgb;
    tap = tap.x + 1.0 < taps.x ? tap + vec2(1, 0) : vec2(0.5, tap.y + 1.0);
  } while (tap.y < taps.y);
  return clamp((isColour ? sum : sum.rrr) / (taps.x * taps.y), 0.0, 1.0);
}

// A framebuffer and an image may round differently.
vec4 inLevels(vec4 colour) { return roundEven(255.0 * colour) / 255.0; }
