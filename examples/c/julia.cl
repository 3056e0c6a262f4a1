// The point c of the iteration z -> z * z + c. The host sets it before a launch.
global float2 julia_constant;

// Counts the steps that each pixel's point takes to leave the circle of radius 2.
kernel void julia(global int *steps, float pixel_size, int limit) {
  const int x = get_global_id(0), width = get_global_size(0);
  const int y = get_global_id(1), height = get_global_size(1);
  const float2 c = julia_constant;
  float re = (x - width / 2) * pixel_size, im = (y - height / 2) * pixel_size;

  int count = 0;
  while (count < limit && fma(re, re, im * im) <= 4) {
    const float next = fma(re, re, fma(-im, im, c.x));
    im = fma(2 * re, im, c.y);
    re = next;
    ++count;
  }
  steps[y * width + x] = count;
}
