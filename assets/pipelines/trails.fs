/*{
  "ISFVSN": "2",
  "DESCRIPTION": "An ISF filter in which bright things leave trails.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "decay", "TYPE": "float", "LABEL": "What is left after a frame", "DEFAULT": 0.9, "MIN": 0, "MAX": 1}
  ],
  "PASSES": [{"TARGET": "trail", "PERSISTENT": true, "FLOAT": true, "WIDTH": "$WIDTH", "HEIGHT": "$HEIGHT"}]
}*/

void main() { gl_FragColor = max(IMG_THIS_PIXEL(inputImage), decay * IMG_THIS_PIXEL(trail)); }
