// Image processing and rendering.
#pragma once

#include "common.hpp"

// Edge strength of a grey byte image, with coordinates clamped at the borders.
static Result sobel(sycl::queue &q, int height, int width) {
  auto strength = [=](const uint8_t *image, int y, int x) {
    auto at = [&](int dy, int dx) -> int {
      return image[sycl::clamp(y + dy, 0, height - 1) * width + sycl::clamp(x + dx, 0, width - 1)];
    };
    const int gx = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    const int gy = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    return uint8_t(sycl::min(int(sycl::abs(gx) + sycl::abs(gy)), 255));
  };
  const auto host_in = Random(25).integers<uint8_t>(size_t(height) * width, 100);
  vector<uint8_t> want(host_in.size());
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) want[y * width + x] = strength(host_in.data(), y, x);

  DeviceArray<uint8_t> dev_in(q, host_in), dev_out(q, want.size());
  auto run = [&] {
    const uint8_t *in = dev_in.get();
    uint8_t *out = dev_out.get();
    q.parallel_for(covering(height, width, {16, 16}), [=](sycl::nd_item<2> item) {
      const int y = item.get_global_id(0), x = item.get_global_id(1);
      if (y >= height || x >= width) return;
      out[y * width + x] = strength(in, y, x);
    });
  };
  auto check = [&] { return bench::same(dev_out.read(), want); };
  return bench::measure(q, [&] { dev_out.poison(); }, run, check);
}

// A 5x5 binomial blur of uchar4 pixels, through a tile with a halo in local memory. The weights
// are multiples of 1/256, so float sums are exact.
static Result blur_rgba(sycl::queue &q, int height, int width) {
  constexpr int kTile = 16, kRadius = 2, kPadded = kTile + 2 * kRadius, kTaps = 2 * kRadius + 1;
  constexpr int kBinomial[kTaps] = {1, 4, 6, 4, 1};
  vector<float> host_weights;
  for (int row : kBinomial)
    for (int col : kBinomial) host_weights.push_back(row * col / 256.0f);
  const auto host_in = Random(26).integers<uint8_t>(size_t(height) * width * 4, 256);
  vector<uint8_t> want(host_in.size());
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      int sums[4] = {};
      for (int dy = 0; dy < kTaps; ++dy)
        for (int dx = 0; dx < kTaps; ++dx) {
          const int from = std::clamp(y + dy - kRadius, 0, height - 1) * width +
                           std::clamp(x + dx - kRadius, 0, width - 1);
          for (int c = 0; c < 4; ++c)
            sums[c] += kBinomial[dy] * kBinomial[dx] * host_in[4 * from + c];
        }
      for (int c = 0; c < 4; ++c) want[4 * (y * width + x) + c] = (sums[c] + 128) / 256;
    }

  DeviceArray<uint8_t> dev_in(q, host_in), dev_out(q, want.size());
  DeviceArray<float> dev_weights(q, host_weights);
  auto run = [&] {
    const auto *in = reinterpret_cast<const sycl::uchar4 *>(dev_in.get());
    auto *out = reinterpret_cast<sycl::uchar4 *>(dev_out.get());
    const float *weights = dev_weights.get();
    q.submit([&](sycl::handler &h) {
      sycl::local_accessor<sycl::uchar4, 2> tile(sycl::range<2>(kPadded, kPadded), h);
      h.parallel_for(covering(height, width, {kTile, kTile}), [=](sycl::nd_item<2> item) {
        const int ly = item.get_local_id(0), lx = item.get_local_id(1);
        const int top = item.get_group(0) * kTile, left = item.get_group(1) * kTile;
        for (int ty = ly; ty < kPadded; ty += kTile)
          for (int tx = lx; tx < kPadded; tx += kTile)
            tile[ty][tx] = in[sycl::clamp(top + ty - kRadius, 0, height - 1) * width +
                              sycl::clamp(left + tx - kRadius, 0, width - 1)];
        sycl::group_barrier(item.get_group());

        if (top + ly >= height || left + lx >= width) return;
        sycl::float4 sum(0.5f);
        for (int dy = 0; dy < kTaps; ++dy)
          for (int dx = 0; dx < kTaps; ++dx)
            sum += tile[ly + dy][lx + dx].convert<float>() * weights[dy * kTaps + dx];
        out[(top + ly) * width + left + lx] = sum.convert<uint8_t, sycl::rounding_mode::rtz>();
      });
    });
  };
  auto check = [&] { return bench::same(dev_out.read(), want); };
  return bench::measure(q, [&] { dev_out.poison(); }, run, check);
}

struct Sphere {
  sycl::float4 centre, colour;
  float radius;
};

// The nearest sphere along a ray, or -1; `distance` says how far it is.
static int nearest_hit(const Sphere *spheres, int count, sycl::float4 origin,
                       sycl::float4 direction, float &distance) {
  int nearest = -1;
  distance = 1e30f;
  for (int i = 0; i < count; ++i) {
    const sycl::float4 offset = spheres[i].centre - origin;
    const float along = sycl::dot(offset, direction);
    const float inside = spheres[i].radius * spheres[i].radius - sycl::dot(offset, offset) + along * along;
    if (inside < 0) continue;
    const float t = along - sycl::sqrt(inside);
    if (t > 0.01f && t < distance) {
      distance = t;
      nearest = i;
    }
  }
  return nearest;
}

static sycl::float4 trace(const Sphere *spheres, int count, float u, float v) {
  const sycl::float4 light(0.6f, 0.64f, -0.48f, 0), sky(0.3f, 0.5f, 0.9f, 0);
  sycl::float4 origin(0), direction = sycl::normalize(sycl::float4(u, v, 1, 0)), colour(0);
  float weight = 1;
  for (int bounce = 0; bounce < 2; ++bounce) {
    float distance;
    const int hit = nearest_hit(spheres, count, origin, direction, distance);
    if (hit < 0) return colour + sky * weight;
    origin += direction * distance;
    const sycl::float4 normal = sycl::normalize(origin - spheres[hit].centre);
    colour += spheres[hit].colour * (weight * sycl::fmax(sycl::dot(normal, light), 0.1f));
    direction -= normal * (2 * sycl::dot(direction, normal));
    weight *= 0.4f;
  }
  return colour;
}

// Shiny spheres, traced with float4 arithmetic.
static Result raytrace(sycl::queue &q, int height, int width, int count) {
  Random random(27);
  vector<Sphere> host_spheres(count);
  for (Sphere &s : host_spheres)
    s = {{random.between(-4, 4), random.between(-2, 2), random.between(6, 11), 0.0f},
         {random.between(0, 1), random.between(0, 1), random.between(0, 1), 0.0f},
         random.between(0.4f, 1)};
  auto shade = [=](const Sphere *spheres, int y, int x) {
    return trace(spheres, count, (x - 0.5f * width) / width, (0.5f * height - y) / width);
  };
  vector<sycl::float4> picture(size_t(height) * width);
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) picture[y * width + x] = shade(host_spheres.data(), y, x);
  const auto want = scalars<float>(picture);

  DeviceArray<Sphere> dev_spheres(q, host_spheres);
  DeviceArray<sycl::float4> dev_picture(q, picture.size());
  auto run = [&] {
    const Sphere *spheres = dev_spheres.get();
    sycl::float4 *out = dev_picture.get();
    q.parallel_for(sycl::range<2>(height, width), [=](sycl::id<2> at) {
      const int y = at[0], x = at[1];
      out[y * width + x] = shade(spheres, y, x);
    });
  };
  // Rounding decides whether a grazing ray hits, so one value in 5,000 may differ.
  auto check = [&] {
    const auto got = scalars<float>(dev_picture.read());
    size_t differing = 0;
    for (size_t i = 0; i < got.size(); ++i) {
      if (!std::isfinite(got[i])) return false;
      differing += std::abs(got[i] - want[i]) > 2e-3f;
    }
    return differing <= got.size() / 5000;
  };
  return bench::measure(q, [&] { dev_picture.poison(); }, run, check);
}
