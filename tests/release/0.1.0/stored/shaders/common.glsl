float greyOf(Image image, ivec2 p) { return dot(read(image, p).rgb, vec3(0.25, 0.5, 0.25)); }
uint firstOf(UImage image, ivec2 p) { return read(image, p).r; }
int lastOf(IImage image, ivec2 p) { return read(image, p).a; }
