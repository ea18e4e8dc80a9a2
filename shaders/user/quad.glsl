// Comes before the vertex shader of a plain, Shadertoy or ISF shader. The four vertices cover the target.

out vec2 isf_FragNormCoord;

void isf_vertShaderInit() {
  isf_FragNormCoord = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  gl_Position = vec4(2.0 * isf_FragNormCoord - 1.0, 0, 1);
}
