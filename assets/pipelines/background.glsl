//!version 1
// What moves before a fixed camera: the pixels that differ from a running average of the frames before.

//!param float rate = 0.02 from 0 to 1       // How much of each frame enters the background
//!param float threshold = 0.15 from 0 to 1  // The least difference in any channel that counts

//!pass background
//!input frame, previous.background
vec4 pass(ivec2 p) {
  return frameIndex == 0 ? read(frame, p) : mix(read(previous.background, p), read(frame, p), rate);
}

//!pass difference
//!input frame, previous.background
//!format r32f
vec4 pass(ivec2 p) {
  vec3 apart = abs(read(frame, p) - read(previous.background, p)).rgb;
  return vec4(frameIndex == 0 ? 0.0 : max(apart.r, max(apart.g, apart.b)));
}

//!pass moving  // Where most of a pixel's neighbourhood differs, which drops lone specks
//!input difference
//!format r8
vec4 pass(ivec2 p) {
  int votes = 0;
  for (int i = 0; i < 9; ++i) votes += int(read(difference, p + ivec2(i % 3, i / 3) - 1).r > threshold);
  return vec4(votes >= 5);
}
