/*{"ISFVSN": "2", "INPUTS": [{"NAME": "gain", "TYPE": "float", "DEFAULT": 2}]}*/
void main() { gl_FragColor = vec4(gain * isf_FragNormCoord, TIME, 1.0); }
