// Runs named cases, printing PASS or FAIL for each.
//
// Usage: PROGRAM [CASE...]      (no names: every case; the exit status is the number of failures)
#pragma once

#include <sycl/sycl.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

// An array of zeros in shared USM.
template <class T> struct Shared {
  sycl::queue &q;
  T *p;
  Shared(sycl::queue &q, size_t n) : q(q), p(sycl::malloc_shared<T>(n, q)) {
    std::memset((void *)p, 0, n * sizeof(T));
  }
  ~Shared() { sycl::free(p, q); }
};

template <class F> bool every(size_t n, F holds) {
  for (size_t i = 0; i < n; i++)
    if (!holds(i)) return false;
  return true;
}

inline bool close_to(double a, double b, double tolerance) {
  return std::fabs(a - b) <= tolerance * (1 + std::fabs(b));
}

struct Case {
  std::string name;
  bool (*passes)(sycl::queue &);
};
#define CASE(function) Case{#function, ::function}

inline bool report(const Case &test, sycl::queue &q) {
  std::string why;
  bool ok = false;
  try {
    ok = test.passes(q);
  } catch (const std::exception &e) {
    why = e.what();
  }
  std::printf("%s %s %s\n", ok ? "PASS" : "FAIL", test.name.c_str(), why.c_str());
  return ok;
}

inline int run_cases(int argc, char **argv, const std::vector<Case> &usual,
                     const std::vector<Case> &only_when_named = {}) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  auto is_named = [&](const Case &test) { return std::count(argv + 1, argv + argc, test.name); };
  sycl::queue q;
  int failures = 0;
  for (const Case &test : usual)
    if (argc == 1 || is_named(test)) failures += !report(test, q);
  for (const Case &test : only_when_named)
    if (is_named(test)) failures += !report(test, q);
  return failures;
}
