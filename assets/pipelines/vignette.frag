// A plain shader for WebGL 1, which fades the picture's corners into a colour.
#ifdef GL_ES
precision mediump float;
#endif

uniform sampler2D u_texture;
uniform vec3 u_tint;  // The corners' colour
varying vec2 v_texCoord;

void main() {
  float fade = smoothstep(0.3, 0.75, distance(v_texCoord, vec2(0.5)));
  gl_FragColor = mix(texture2D(u_texture, v_texCoord), vec4(u_tint, 1.0), fade);
}
