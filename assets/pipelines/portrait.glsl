//!version 2
// Blurs all but the person. It needs a segmentation network beside it, such as MediaPipe's selfie segmenter as ONNX,
// which takes RGB from 0 to 1 and gives each pixel's probability of being a person's.

//!param float sigma = 8 from 0.5 to 40  // Of the blur, in pixels

// Alpha is each pixel's weight, so that the person's colours do not spread into the background.
vec4 blurred(Image image, ivec2 p, ivec2 direction) {
  vec4 sum = vec4(0);
  for (int reach = int(ceil(3.0 * sigma)), i = -reach; i <= reach; ++i) {
    sum += exp(-0.5 * i * i / (sigma * sigma)) * read(image, p + i * direction);
  }
  return sum;
}

//!stage mask = network
//!model selfie_segmentation.onnx

//!pass person
//!input frame, mask
//!format r32f
vec4 pass(ivec2 p) { return bilinear(mask, (vec2(p) + 0.5) * vec2(mask.size) / vec2(targetSize)); }

//!pass background
//!input frame, person
vec4 pass(ivec2 p) { return (1.001 - read(person, p).r) * vec4(read(frame, p).rgb, 1); }

//!pass across
//!input background
vec4 pass(ivec2 p) { return blurred(background, p, ivec2(1, 0)); }

//!pass portrait
//!input frame, person, across
vec4 pass(ivec2 p) {
  vec4 behind = blurred(across, p, ivec2(0, 1));
  return vec4(mix(behind.rgb / behind.a, read(frame, p).rgb, read(person, p).r), 1);
}
