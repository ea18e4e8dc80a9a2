// The features of the middle one of 3x3 cells, in the order that docs/internals/detector.md lists them.
// The gains make the kinds of feature count alike under the SVM's regulariser; they were chosen by cross-validation.
// Macros: BINS, CELL_X, CELL_Y, CLIP, EPSILON, PATTERNS, EACH_BIN, EACH_PATTERN and EACH_UNSIGNED_BIN; and those of
// feature_words.glsl.

#include "feature_words.glsl"

const int UNSIGNED_BINS = BINS / 2;
const int UNSIGNED_AT = BINS;
const int ENERGY_AT = UNSIGNED_AT + UNSIGNED_BINS;
const int PATTERN_AT = ENERGY_AT + 4;
const int COLOUR_AT = PATTERN_AT + PATTERNS;
const int COLOUR_STEP_AT = COLOUR_AT + 5;
const int SHAPE_STEP_AT = COLOUR_STEP_AT + 4;
const float CELL_AREA = CELL_X * CELL_Y;

void setFour(int first, vec4 values) {
  features[first] = values.x;
  features[first + 1] = values.y;
  features[first + 2] = values.z;
  features[first + 3] = values.w;
}

float unsignedBin(ivec2 position, int bin) {
  return histogram(position, bin) + histogram(position, bin + UNSIGNED_BINS);
}

float energy(ivec2 position) {
  float sum = 0.0;
  EACH_UNSIGNED_BIN(bin, float value = unsignedBin(position, bin); sum += value * value)
  return sum;
}

// For the blocks at the top left, top right, bottom left and bottom right. `sides` has the energies of the neighbours
// to the left, to the right, above and below.
vec4 blockScales(ivec2 cell, vec4 sides) {
  vec2 above = sides.z + vec2(energy(cell + ivec2(-1, -1)), energy(cell + ivec2(1, -1)));
  vec2 level = energy(cell) + sides.xy;
  vec2 below = sides.w + vec2(energy(cell + ivec2(-1, 1)), energy(cell + ivec2(1, 1)));
  return inversesqrt(vec4(above + level, level + below) + EPSILON * EPSILON);
}

float pooled(vec4 clipped) { return sqrt(0.2 * dot(clipped, vec4(1))); }

void describeGradients(ivec2 cell, vec4 sides) {
  vec4 scales = blockScales(cell, sides);
  EACH_BIN(bin, features[bin] = pooled(min(histogram(cell, bin) * scales, CLIP)))
  vec4 energies = vec4(0);
  EACH_UNSIGNED_BIN(bin, vec4 clipped = min(unsignedBin(cell, bin) * scales, CLIP);
                    features[UNSIGNED_AT + bin] = pooled(clipped); energies += clipped)
  setFour(ENERGY_AT, energies * inversesqrt(float(BINS)));
}

// Brightness, red against green, and yellow against blue.
vec3 opponents(ivec2 position) {
  const int RED = BINS + PATTERNS;
  vec3 rgb = sqrt(vec3(histogram(position, RED), histogram(position, RED + 1), histogram(position, RED + 2)) /
                  (255.0 * CELL_AREA));
  return vec3(dot(rgb, vec3(0.299, 0.587, 0.114)), rgb.r - rgb.g, 0.5 * (rgb.r + rgb.g) - rgb.b);
}

void describeColour(ivec2 cell) {
  vec3 colour = opponents(cell);
  vec2 hue = 0.3 * colour.yz / (abs(colour.yz) + 0.05);
  features[COLOUR_AT] = 0.3 * colour.x;
  setFour(COLOUR_AT + 1, max(vec4(hue.x, -hue.x, hue.y, -hue.y), 0.0));
}

// Gives the neighbour's energy too, so that its histogram need not stay in registers.
float compareWithNeighbour(ivec2 cell, ivec2 offset, int side) {
  float colourStep = dot(abs(opponents(cell) - opponents(cell + offset)), vec3(1, 2, 2));
  features[COLOUR_STEP_AT + side] = 0.3 * colourStep / (colourStep + 0.1);

  vec3 products = vec3(1e-8, 1e-8, 0);
  EACH_BIN(bin, vec2 pair = vec2(histogram(cell, bin), histogram(cell + offset, bin)); products += pair.xyx * pair.xyy)
  features[SHAPE_STEP_AT + side] = 0.4 * sqrt(max(1.0 - products.z * inversesqrt(products.x * products.y), 0.0));
  return energy(cell + offset);
}

void pass(ivec2 p, out uvec4 value[LAYERS]) {
  ivec2 cell = p + 1;
  vec4 sides = vec4(compareWithNeighbour(cell, ivec2(-1, 0), 0), compareWithNeighbour(cell, ivec2(1, 0), 1),
                    compareWithNeighbour(cell, ivec2(0, -1), 2), compareWithNeighbour(cell, ivec2(0, 1), 3));
  describeGradients(cell, sides);
  EACH_PATTERN(i, features[PATTERN_AT + i] = 0.5 * sqrt(histogram(cell, BINS + i) / CELL_AREA))
  describeColour(cell);
  packFeatures(value);
}
