void mainImage(out vec4 colour, in vec2 position) {
  colour = vec4(position / iResolution.xy, iTime, iMouse.x) + texture(iChannel0, position / iResolution.xy);
}
