// The shader's side of ViewList. Each view has a band of rows in a texture, and each object a band in every model.
// Macros: MAX_VIEWS, GRID and OBJECT_CELLS.

uniform vec4 views[3 * MAX_VIEWS];
uniform int viewCount;

// The columns are the object's width and height, as vectors in the frame.
mat2 axesOf(int view) { return mat2(views[3 * view]); }
vec2 centreOf(int view) { return views[3 * view + 1].xy; }
int slotOf(int view) { return int(views[3 * view + 1].z); }
// It is 0 for a near view, and 1 for a wide one, which is reduced to half.
int levelOf(int view) { return int(views[3 * view + 1].w); }
float rateOf(int view) { return views[3 * view + 2].x; }
// How many steps wider and higher the object is than the view has it.
vec2 sizeStepsOf(int view) { return views[3 * view + 2].yz; }

int objectCellsOf(int view) { return OBJECT_CELLS >> levelOf(view); }

// The view that shows that object at that level, or -1.
int viewOf(int slot, int level) {
  int found = -1;
  for (int view = 0; view < viewCount; ++view) found = slotOf(view) == slot && levelOf(view) == level ? view : found;
  return found;
}
