// A shader for Shadertoy: rings spread over the picture from the mouse, or from the middle.

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  vec2 centre = iMouse.z > 0.0 ? iMouse.xy : 0.5 * iResolution.xy;
  vec2 away = (fragCoord - centre) / iResolution.y;
  float wave = sin(40.0 * length(away) - 6.0 * iTime);
  vec2 bent = fragCoord + 0.08 * iResolution.y * wave * away;
  fragColor = vec4(texture(iChannel0, bent / iResolution.xy).rgb * (0.9 + 0.1 * wave), 1);
}
