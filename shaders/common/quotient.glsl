// Software divides integers a lane at a time, and GPUs take dozens of steps. It expects no macros.

// Requires a dividend from 0 to 2^20.
int quotientOf(int dividend, int divisor) { return int((float(dividend) + 0.5) / float(divisor)); }
