// Stands in for libFuzzer: runs a target on seeded random input. Usage: TARGET [ROUNDS]

#include <random>

#include "engine.hpp"

int main(int argc, char **argv) {
  const int rounds = argc > 1 ? std::stoi(argv[1]) : 2000;
  for (int seed = 0; seed < rounds; ++seed) {
    std::mt19937 random(seed);
    std::vector<uint8_t> input(random() % (seed % 2 ? 2048 : 16));
    for (uint8_t &byte : input)
      byte = random();
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
  std::printf("%zu calls succeeded, and %zu were refused\n", successes, refusals);
  require(successes > refusals / 20 && refusals > successes / 20, "the run was one-sided");
}
