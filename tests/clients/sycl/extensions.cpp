// Self-checking tour of SYCL's optional features and extensions. See cases.hpp for usage.
#include "cases.hpp"

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>

#include <numeric>

using namespace sycl;
namespace ex = sycl::ext::oneapi::experimental;
constexpr size_t N = 1024;

static queue ordered(const queue &q) {
  return queue(q.get_context(), q.get_device(), property::queue::in_order());
}

// ---- Graphs -----------------------------------------------------------------

bool graph_replay(queue &any_order) {
  queue q = ordered(any_order);
  Shared<int> values(q, N), copy(q, N);
  int *v = values.p;
  ex::command_graph graph(q);
  graph.begin_recording(q);
  q.parallel_for(N, [=](id<1> i) { v[i] = 2 * v[i] + int(i[0]); });
  q.memcpy(copy.p, v, N * sizeof(int));
  q.memset(v, 0, sizeof(int) * N / 2);
  graph.end_recording();

  auto executable = graph.finalize();
  q.wait();
  if (copy.p[1] != 0) return false;
  for (int replay = 0; replay < 3; ++replay) q.ext_oneapi_graph(executable);
  q.wait();
  return every(N, [&](size_t i) { return copy.p[i] == int(i < N / 2 ? i : 7 * i); });
}

// A fill, two branches that read it, and a join that uses local memory.
bool graph_diamond(queue &q) {
  Shared<int> source(q, N), left(q, N), right(q, N), joined(q, N);
  int *s = source.p, *l = left.p, *r = right.p, *j = joined.p;
  using ex::property::node::depends_on;
  ex::command_graph graph(q);
  auto top = graph.add([&](handler &h) { h.fill(s, 3, N); });
  auto scaled = graph.add(
      [&](handler &h) { h.parallel_for(N, [=](id<1> i) { l[i] = s[i] * int(i[0]); }); },
      {depends_on(top)});
  auto copied = graph.add([&](handler &h) { h.copy(s, r, N); }, {depends_on(top)});
  graph.add(
      [&](handler &h) {
        local_accessor<int> tile(64, h);
        h.parallel_for(nd_range<1>(N, 64), [=](nd_item<1> item) {
          const size_t i = item.get_global_id(0), local = item.get_local_id(0);
          tile[local] = l[i] + r[i];
          group_barrier(item.get_group());
          j[i] = tile[63 - local];
        });
      },
      {depends_on(scaled, copied)});
  q.ext_oneapi_graph(graph.finalize()).wait();
  return every(N, [&](size_t i) { return j[i] == int(3 * (i ^ 63) + 3); });
}

bool graph_update(queue &q) {
  Shared<int> first(q, N), second(q, N);
  auto adding = [&](int *to, int amount, size_t count) {
    ex::command_graph graph(q);
    graph.add([&](handler &h) {
      h.parallel_for(nd_range<1>(count, 64),
                     [=](nd_item<1> item) { to[item.get_global_id(0)] += amount; });
    });
    return graph;
  };
  auto executable = adding(first.p, 5, N).finalize({ex::property::graph::updatable()});
  q.ext_oneapi_graph(executable).wait();
  executable.update(adding(second.p, 7, N / 2));
  q.ext_oneapi_graph(executable).wait();
  return every(N, [&](size_t i) { return first.p[i] == 5 && second.p[i] == (i < N / 2 ? 7 : 0); });
}

// ---- Sub-devices ------------------------------------------------------------

// Each sub-device writes its own slice of one allocation, in a context that they share.
bool sub_devices(queue &q) {
  const device root = q.get_device();
  const size_t units = root.get_info<info::device::max_compute_units>();
  if (units == 1) return root.get_info<info::device::partition_max_sub_devices>() <= 1;

  const auto parts = root.create_sub_devices<info::partition_property::partition_equally>(1);
  const context shared(parts);
  int *slices = malloc_host<int>(parts.size() * N, shared);
  std::vector<event> done;
  for (size_t k = 0; k < parts.size(); ++k)
    done.push_back(queue(shared, parts[k]).parallel_for(N, [=](id<1> i) {
      slices[k * N + i[0]] = int(k * N + i[0]);
    }));
  event::wait(done);

  const bool right = every(parts.size() * N, [&](size_t i) { return slices[i] == int(i); });
  sycl::free(slices, shared);
  return right && parts.size() == units && every(units, [&](size_t k) {
           return parts[k].get_info<info::device::max_compute_units>() == 1 &&
                  parts[k].get_info<info::device::parent_device>() == root;
         });
}

// ---- Memory -----------------------------------------------------------------

// Data belongs to the physical memory: mapped again in the other order, two pages swap places.
bool virtual_memory(queue &q) {
  const context context = q.get_context();
  const size_t page = ex::get_mem_granularity(q.get_device(), context), n = page / sizeof(int);
  const uintptr_t base = ex::reserve_virtual_mem(2 * page, context);
  const ex::physical_mem pages[] = {{q, page}, {q, page}};
  int *values = reinterpret_cast<int *>(base);
  auto map = [&](int first, ex::address_access_mode mode) {
    for (int k : {0, 1}) pages[k ^ first].map(base + k * page, page, mode);
  };
  auto unmap = [&] {
    for (int k : {0, 1}) ex::unmap(values + k * n, page, context);
  };

  map(0, ex::address_access_mode::read_write);
  q.parallel_for(2 * n, [=](id<1> i) { values[i] = int(i[0]); }).wait();
  unmap();
  map(1, ex::address_access_mode::read);
  Shared<int> seen(q, 2 * n);
  q.parallel_for(2 * n, [=, out = seen.p](id<1> i) { out[i] = values[i]; }).wait();
  const bool read_only = ex::get_access_mode(values, page, context) == ex::address_access_mode::read;
  unmap();
  ex::free_virtual_mem(base, 2 * page, context);
  return read_only && every(2 * n, [&](size_t i) { return seen.p[i] == int((i + n) % (2 * n)); });
}

bool async_allocation(queue &any_order) {
  queue q = ordered(any_order);
  Shared<int> result(q, N);
  int *temporary = static_cast<int *>(ex::async_malloc(q, usm::alloc::device, N * sizeof(int)));
  q.parallel_for(N, [=](id<1> i) { temporary[i] = int(3 * i[0]); });
  q.copy(temporary, result.p, N);
  ex::async_free(q, temporary);
  q.wait();
  return every(N, [&](size_t i) { return result.p[i] == int(3 * i); });
}

bool copy_2d(queue &q) {
  Shared<int> from(q, 8 * 8), to(q, 6 * 6);
  std::iota(from.p, from.p + 64, 0);
  const event filled = q.ext_oneapi_fill2d(to.p, 6, -1, 6, 5);
  q.ext_oneapi_copy2d(from.p, 8, to.p, 6, 3, 4, filled).wait();
  return every(36, [&](int i) {
    const int y = i / 6, x = i % 6;
    return to.p[i] == (y < 4 && x < 3 ? 8 * y + x : y < 5 ? -1 : 0);
  });
}

// ---- Images -----------------------------------------------------------------

// Reads a 4x2 image, whose pixel (x, y) is (x, y, x + y, 1), through a sampler.
static float4 sample(queue &q, sampler how, float2 at) {
  float4 pixels[2][4];
  for (int y = 0; y < 2; ++y)
    for (int x = 0; x < 4; ++x) pixels[y][x] = float4(x, y, x + y, 1);
  image<2> picture(pixels, image_channel_order::rgba, image_channel_type::fp32, {4, 2});
  Shared<float4> result(q, 1);
  q.submit([&](handler &h) {
     auto in = picture.get_access<float4, access::mode::read>(h);
     h.single_task([=, out = result.p] { *out = in.read(at, how); });
   }).wait();
  return *result.p;
}

bool sampled_image(queue &q) {
  auto gives = [&](coordinate_normalization_mode units, addressing_mode edges,
                   filtering_mode filter, float2 at, float4 want) {
    const float4 got = sample(q, sampler(units, edges, filter), at);
    return every(4, [&](int c) { return close_to(got[c], want[c], 1e-2); });
  };
  constexpr auto pixels = coordinate_normalization_mode::unnormalized;
  constexpr auto fractions = coordinate_normalization_mode::normalized;
  constexpr auto nearest = filtering_mode::nearest, linear = filtering_mode::linear;
  return gives(pixels, addressing_mode::clamp_to_edge, nearest, {9, 0.5}, {3, 0, 3, 1}) &&
         gives(pixels, addressing_mode::clamp, nearest, {9, 0.5}, {0, 0, 0, 0}) &&
         gives(pixels, addressing_mode::clamp_to_edge, linear, {1.75, 1}, {1.25, 0.5, 1.75, 1}) &&
         gives(fractions, addressing_mode::repeat, nearest, {1.375, 0.75}, {1, 1, 2, 1}) &&
         gives(fractions, addressing_mode::mirrored_repeat, nearest, {1.375, 0.75}, {2, 1, 3, 1});
}

bool written_image(queue &q) {
  uint8_t bytes[8][16][4] = {};
  {
    image<2> picture(bytes, image_channel_order::rgba, image_channel_type::unorm_int8, {16, 8});
    q.submit([&](handler &h) {
      auto out = picture.get_access<float4, access::mode::write>(h);
      h.parallel_for(range<2>(16, 8), [=](id<2> at) {
        out.write(int2(at[0], at[1]), float4(at[0] / 255.f, at[1] / 255.f, -1, 2));
      });
    });
  }
  return every(8 * 16, [&](int i) {
    const uint8_t *pixel = bytes[i / 16][i % 16];
    return pixel[0] == i % 16 && pixel[1] == i / 16 && pixel[2] == 0 && pixel[3] == 255;
  });
}

// ---- Timestamps -------------------------------------------------------------

bool profiling_tags(queue &any_order) {
  queue q = ordered(any_order);
  Shared<int> values(q, N);
  const event before = ex::submit_profiling_tag(q);
  q.parallel_for(N, [v = values.p](id<1> i) { v[i] = 1; });
  const event after = ex::submit_profiling_tag(q);
  return before.get_profiling_info<info::event_profiling::command_end>() <
             after.get_profiling_info<info::event_profiling::command_start>() &&
         values.p[N - 1] == 1;
}

int main(int argc, char **argv) {
  return run_cases(argc, argv,
                   {CASE(graph_replay), CASE(graph_diamond), CASE(graph_update), CASE(sub_devices),
                    CASE(virtual_memory), CASE(async_allocation), CASE(copy_2d),
                    CASE(sampled_image), CASE(written_image), CASE(profiling_tags)});
}
