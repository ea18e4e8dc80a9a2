// A group as the list of windows and the layers' textures hold it, with neighbouring channels in one word.
// It expects no macros.

uvec4 inPairs(Group group) {
  return packGroup(Group(group[0].xz, group[1].xz, group[0].yw, group[1].yw));
}
