// Self-checking tour of SYCL features, one named case each. See cases.hpp for usage.
// The case "assert_fires" must abort the process, so it runs only when named.
#include "cases.hpp"

#include <cassert>
#include <complex>
#include <numeric>

using namespace sycl;
namespace ex = sycl::ext::oneapi::experimental;
constexpr size_t N = 256, WG = 64;

bool usm_memory(queue &q) {
  int *d = malloc_device<int>(N, q), *h = malloc_host<int>(N, q);
  auto e = q.fill(d, 7, N);
  e = q.parallel_for(range<1>(N), e, [=](id<1> i) { d[i] += int(i[0]); });
  e = q.memset(d, 0, 4, e);
  e = q.prefetch(d, N * 4, e);
  q.memcpy(h, d, N * 4, e).wait();
  bool ok = every(N, [&](size_t i) { return h[i] == (i ? 7 + int(i) : 0); }) &&
            get_pointer_type(d + 3, q.get_context()) == usm::alloc::device &&
            get_pointer_device(d, q.get_context()) == q.get_device();
  sycl::free(d, q); sycl::free(h, q);
  return ok;
}
bool buffers(queue &q) {
  std::vector<int> v(16 * 16), part(4 * 4);
  std::iota(v.begin(), v.end(), 0);
  {
    buffer<int, 2> b(v.data(), range<2>(16, 16));
    q.submit([&](handler &h) { accessor a(b, h, read_write); h.parallel_for(range<2>(16, 16), [=](item<2> i) { a[i] *= 2; }); });
    q.submit([&](handler &h) { accessor a(b, h, range<2>(4, 4), id<2>(1, 2), read_only); h.copy(a, part.data()); }).wait();
    host_accessor ha(b); ha[0][0] = -1;
  }
  return v[0] == -1 && v[255] == 510 && part[0] == 36 && part[15] == 138;
}
bool sub_buffer(queue &q) {
  buffer<int> b(range<1>(2048)), s(b, id<1>(1024), range<1>(512));
  q.submit([&](handler &h) { accessor a(b, h, write_only, no_init); h.fill(a, 1); });
  q.submit([&](handler &h) { accessor a(s, h); h.parallel_for(range<1>(512), [=](id<1> i) { a[i] += 5; }); });
  host_accessor v(b, read_only);
  return every(2048, [&](size_t i) { return v[i] == (i >= 1024 && i < 1536 ? 6 : 1); });
}
bool barrier(queue &q) {
  Shared<int> s(q, N / WG); int *o = s.p;
  q.submit([&](handler &h) {
    local_accessor<int> t(WG, h);
    h.parallel_for(nd_range<1>(N, WG), [=](nd_item<1> it) {
      size_t l = it.get_local_id(0); t[l] = int(it.get_global_id(0));
      for (size_t k = WG / 2; k; k /= 2) { group_barrier(it.get_group()); if (l < k) t[l] += t[l + k]; }
      if (!l) o[it.get_group(0)] = t[0];
    });
  }).wait();
  return every(N / WG, [&](size_t g) { return o[g] == int(g * WG * WG + WG * (WG - 1) / 2); });
}
bool hierarchical(queue &q) {
  Shared<int> s(q, N); int *o = s.p;
  q.submit([&](handler &h) {
    h.parallel_for_work_group(range<1>(N / WG), range<1>(WG), [=](group<1> g) {
      int t[WG];
      g.parallel_for_work_item([&](h_item<1> i) { t[i.get_local_id(0)] = int(i.get_global_id(0)); });
      g.parallel_for_work_item([&](h_item<1> i) { o[i.get_global_id(0)] = t[WG - 1 - i.get_local_id(0)]; });
    });
  }).wait();
  return every(N, [&](size_t i) { return o[i] == int(i / WG * WG + WG - 1 - i % WG); });
}
bool reductions(queue &q) {
  Shared<int> s(q, 1); Shared<double> m(q, 1);
  q.parallel_for(range<1>(1000), reduction(s.p, plus<>()), [=](id<1> i, auto &a) { a += int(i[0]); }).wait();
  q.parallel_for(nd_range<1>(N, WG), reduction(m.p, maximum<>()), [=](nd_item<1> i, auto &a) { a.combine(double(i.get_global_id(0))); }).wait();
  return *s.p == 499500 && *m.p == N - 1;
}
bool collectives(queue &q) {
  Shared<int> s(q, N); int *o = s.p;
  q.parallel_for(nd_range<1>(N, WG), [=](nd_item<1> it) {
    auto g = it.get_group(); auto sg = it.get_sub_group();
    int l = int(it.get_local_id(0)), sl = int(sg.get_local_id()[0]), n = int(sg.get_local_range()[0]), bad = 0;
    bad += reduce_over_group(g, l, plus<>()) != int(WG * (WG - 1) / 2);
    bad += exclusive_scan_over_group(g, 1, plus<>()) != l;
    bad += group_broadcast(g, l, 5) != 5;
    bad += !any_of_group(g, l == 9);
    bad += all_of_group(g, l == 9);
    bad += inclusive_scan_over_group(sg, 1, plus<>()) != sl + 1;
    bad += select_from_group(sg, sl, n - 1) != n - 1;
    int next = shift_group_left(sg, sl, 1);
    bad += sl + 1 < n && next != sl + 1;
    o[it.get_global_id(0)] = 1 + bad;
  }).wait();
  return every(N, [&](size_t i) { return o[i] == 1; });
}
bool atomics(queue &q) {
  Shared<long> a(q, 2); Shared<float> f(q, 1); long *pa = a.p; float *pf = f.p;
  q.parallel_for(range<1>(N), [=](id<1> i) {
    atomic_ref<long, memory_order::relaxed, memory_scope::device>(pa[0]).fetch_add(2);
    atomic_ref<long, memory_order::acq_rel, memory_scope::device>(pa[1]).fetch_max(long(i[0]));
    atomic_ref<float, memory_order::relaxed, memory_scope::device>(*pf).fetch_add(0.5f);
  }).wait();
  return pa[0] == 2 * N && pa[1] == N - 1 && *pf == N / 2;
}
struct Pair { int a; float b; };
constexpr specialization_id<int> kInt(3);
constexpr specialization_id<Pair> kPair(Pair{1, 2.f});
bool spec_constants(queue &q) {
  Shared<float> s(q, 1); float *o = s.p; bool ok = true;
  for (int set = 0; set < 2; set++) {
    q.submit([&](handler &h) {
      if (set) { h.set_specialization_constant<kInt>(40); h.set_specialization_constant<kPair>({5, .5f}); }
      h.single_task([=](kernel_handler k) { Pair p = k.get_specialization_constant<kPair>(); *o = k.get_specialization_constant<kInt>() + p.a + p.b; });
    }).wait();
    ok &= *o == (set ? 45.5f : 6.f);
  }
  return ok;
}
ex::device_global<int[4]> gPlain;
bool device_global(queue &q) {
  int in[4] = {1, 2, 3, 4}, out[4] = {};
  q.memcpy(gPlain, in).wait();
  q.single_task([=] { gPlain[0] += gPlain[3]; }).wait();
  q.memcpy(out, gPlain).wait();
  return out[0] == 5;
}
bool device_libs(queue &q) {
  Shared<double> s(q, 6); double *o = s.p; o[5] = .5;
  q.single_task([=] {
    double x = o[5]; std::complex<double> z(x, 2 * x);
    o[0] = std::sin(x); o[1] = std::exp(float(x)); o[2] = std::abs(std::exp(z) * z / (z + 1.));
    o[3] = std::tgamma(x); std::memcpy(o + 4, o, size_t(x * 16));
  }).wait();
  std::complex<double> z(.5, 1);
  return close_to(o[0], std::sin(.5), 1e-12) && close_to(o[1], std::exp(.5), 1e-3 /* icpx defaults to fast math */) && o[4] == o[0] &&
         close_to(o[2], std::abs(std::exp(z) * z / (z + 1.)), 1e-12) && close_to(o[3], std::tgamma(.5), 1e-12);
}
bool small_floats(queue &q) {
  Shared<float> s(q, 4); float *o = s.p; o[3] = 1.5f;
  q.single_task([=] {
    half h = o[3]; o[0] = h * h;
    ext::oneapi::bfloat16 b = o[3]; o[1] = b + b;
    float4 v(o[3]); o[2] = dot(v, float4(v.swizzle<3, 2, 1, 0>())) + v.convert<int, rounding_mode::rtp>().x();
  }).wait();
  return o[0] == 2.25f && o[1] == 3.f && o[2] == 11.f;
}
static bool run_assert(queue &q, int value) {
  Shared<int> s(q, 1); int *o = s.p; *o = value;
  q.single_task([=] { assert(*o == 1 && "expected one"); }).wait();
  return value == 1;
}
bool assert_holds(queue &q) { return run_assert(q, 1); }
bool assert_fires(queue &q) { return run_assert(q, 2); }
// These two check only that they complete; the caller compares stdout.
bool device_printf(queue &q) { q.single_task([=] { ex::printf("printf: %d %s %.1f\n", 42, "ok", 1.5); }).wait(); return true; }
bool device_stream(queue &q) {
  q.submit([&](handler &h) { stream s(1024, 128, h); h.single_task([=] { s << "stream: " << 42 << endl; }); }).wait();
  return true;
}
bool host_task(queue &q) {
  queue p(q.get_context(), q.get_device(), {property::queue::in_order(), property::queue::enable_profiling()});
  Shared<int> s(q, 1); int *o = s.p;
  auto e = p.single_task([=] { *o = 1; });
  p.submit([&](handler &h) { h.host_task([=] { *o *= 10; }); });
  p.single_task([=] { *o += 2; });
  p.ext_oneapi_submit_barrier().wait();
  return *o == 12 && e.get_profiling_info<info::event_profiling::command_end>() >= e.get_profiling_info<info::event_profiling::command_start>();
}
class Bundled;
bool bundles(queue &q) {
  auto kid = get_kernel_id<Bundled>(); auto d = q.get_device();
  auto exe = link(compile(get_kernel_bundle<bundle_state::input>(q.get_context(), {d}, {kid})));
  size_t most = exe.get_kernel(kid).get_info<info::kernel_device_specific::work_group_size>(d);
  Shared<int> s(q, 1); int *o = s.p;
  q.submit([&](handler &h) { h.use_kernel_bundle(exe); h.single_task<Bundled>([=] { *o = 9; }); }).wait();
  return *o == 9 && most >= 1;
}

int main(int argc, char **argv) {
  return run_cases(argc, argv,
      {CASE(usm_memory), CASE(buffers), CASE(sub_buffer), CASE(barrier), CASE(hierarchical), CASE(reductions), CASE(collectives),
       CASE(atomics), CASE(spec_constants), CASE(device_global), CASE(device_libs), CASE(small_floats),
       CASE(assert_holds), CASE(device_printf), CASE(device_stream), CASE(host_task), CASE(bundles)},
      {CASE(assert_fires)});
}
