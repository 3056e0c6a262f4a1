// Integrates 4 / (1 + x^2) from 0 to 1, on an OpenMP device.
#include <omp.h>
#include <stdio.h>

int main(void) {
  const int steps = 10000000;
  double sum = 0;
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();

#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int step = 0; step < steps; step++) {
    double x = (step + 0.5) / steps;
    sum += 4 / (1 + x * x);
  }
  printf("pi is %.9f, on the %s\n", sum / steps, on_host ? "host" : "device");
}
