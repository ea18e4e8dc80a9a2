// This vertex shader draws one triangle that covers the viewport. It expects no macros.

void main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1); }
