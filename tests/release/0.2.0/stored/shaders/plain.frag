uniform vec2 u_resolution;
uniform float u_time;
uniform float gain = 2.0;
void main() { gl_FragColor = vec4(gain * gl_FragCoord.xy / u_resolution, u_time, 1.0); }
