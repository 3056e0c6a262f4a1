#pragma once

#include "../harness.hpp"

#include <cstring>
#include <numeric>
#include <utility>

using bench::DeviceArray;
using bench::Random;
using bench::Result;
using std::vector;

inline size_t round_up(size_t n, size_t multiple) {
  return (n + multiple - 1) / multiple * multiple;
}

// Enough groups to cover n items, as a CUDA launch has. The kernel guards the overhang.
inline sycl::nd_range<1> covering(size_t n, size_t group) { return {round_up(n, group), group}; }

inline sycl::nd_range<2> covering(size_t rows, size_t cols, sycl::range<2> group) {
  return {{round_up(rows, group[0]), round_up(cols, group[1])}, group};
}

template <class T>
using DeviceAtomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device,
                                      sycl::access::address_space::global_space>;

// The scalars of an array of vectors or structs, for bench::near.
template <class Scalar, class T> vector<Scalar> scalars(const vector<T> &values) {
  vector<Scalar> result(values.size() * sizeof(T) / sizeof(Scalar));
  std::memcpy(result.data(), values.data(), result.size() * sizeof(Scalar));
  return result;
}
