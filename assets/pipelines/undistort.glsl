//!version 2
// Takes a lens's distortion out of the frame, by OpenCV's model, and finds the people in what is left.

//!param vec2 focal = 800, 800                     // In pixels
//!param vec2 offset = 0, 0                        // Of the principal point from the picture's middle, in pixels
//!param float distortion[5] = -0.2, 0, 0, 0, 0    // k1, k2, p1, p2 and k3, as cv::calibrateCamera gives them

//!pass straight
//!input frame
vec4 pass(ivec2 p) {
  vec2 principal = 0.5 * vec2(targetSize) + offset, ray = (vec2(p) + 0.5 - principal) / focal;
  float r2 = dot(ray, ray);
  float radial = 1.0 + r2 * (distortion[0] + r2 * (distortion[1] + r2 * distortion[4]));
  vec2 tangent = vec2(distortion[3], distortion[2]);
  vec2 bent = ray * (radial + 2.0 * dot(tangent, ray)) + tangent * r2;
  return bilinear(frame, principal + focal * bent);
}

//!stage people = people
//!input straight
