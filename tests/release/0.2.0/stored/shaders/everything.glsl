//!version 2
//!image other
//!param vec3 tint = 1, 1, 1 from 0 to 1
//!param colour paint = 0, 0, 0.25
//!param mat2 turn = 1
//!param float weights[2] = 0.75, 0.25

//!stage things = detect
//!model ../colours.onnx
//!set classes = red

//!pass mixed
//!input frame, other
//!size frame / 8
//!format rgba16f
vec4 pass(ivec2 p) {
  ivec2 q = ivec2(turn * vec2(8 * p));
  return vec4(tint, 1) * (weights[0] * read(frame, q) + weights[1] * read(other, q)) + vec4(paint.rgb, 0);
}

//!list reds
//!input mixed
//!capacity 64

//!sum total
//!input mixed

//!minimum lowest
//!input mixed

//!maximum highest
//!input mixed

//!histogram counts
//!input mixed
//!bins 4
//!range -0.1 to 1.1

//!pyramid small
//!input mixed
//!levels 2
//!format rgba32f

//!pass climb
//!over small
//!input small, coarser.climb
vec4 pass(ivec2 p) { return read(small, p) + read(coarser.climb, p / 2) + float(level); }

//!pass found
//!input things, reds, total
//!size 1, 1
vec4 pass(ivec2 p) {
  return vec4(boxOf(things, 0).x + pointOf(things, 0).y, scoreOf(things, 0) + float(classOf(things, 0)),
              lengthOf(reds), read(total, p).r);
}
