// Draws a Julia set through the Unified Runtime C API: builds a SPIR-V module, sets its global
// variable, launches its kernel, checks every pixel, and writes a picture.
//
// Usage: julia julia.spv julia.png
#include "helpers.h"

#include <math.h>
#include <png.h>
#include <string.h>

enum { WIDTH = 1200, HEIGHT = 720, PIXELS = WIDTH * HEIGHT, LIMIT = 400 };
static const float PIXEL_SIZE = 3.2f / WIDTH;
static const float CONSTANT[2] = {-0.8f, 0.156f};

// All of Ursa's memory is host memory, so the variable can be written in place.
static void set_constant(ur_program_handle_t program, ur_device_handle_t device) {
  size_t size;
  void *variable;
  CHECK(urProgramGetGlobalVariablePointer(device, program, "julia_constant", &size, &variable));
  if (size != sizeof CONSTANT) fail("julia_constant", "it is not two floats");
  memcpy(variable, CONSTANT, size);
}

static void launch(ur_queue_handle_t queue, ur_program_handle_t program, int *steps) {
  const int limit = LIMIT;
  const size_t range[] = {WIDTH, HEIGHT};
  ur_kernel_handle_t kernel;
  CHECK(urKernelCreate(program, "julia", &kernel));
  CHECK(urKernelSetArgPointer(kernel, 0, NULL, steps));
  CHECK(urKernelSetArgValue(kernel, 1, sizeof PIXEL_SIZE, NULL, &PIXEL_SIZE));
  CHECK(urKernelSetArgValue(kernel, 2, sizeof limit, NULL, &limit));
  CHECK(urEnqueueKernelLaunch(queue, kernel, 2, NULL, range, NULL, 0, NULL, 0, NULL, NULL));
  CHECK(urQueueFinish(queue));
  CHECK(urKernelRelease(kernel));
}

// The kernel's arithmetic, rounding for rounding: the counts must match exactly.
static int steps_on_host(int x, int y) {
  float re = (x - WIDTH / 2) * PIXEL_SIZE, im = (y - HEIGHT / 2) * PIXEL_SIZE;
  int count = 0;
  for (; count < LIMIT && fmaf(re, re, im * im) <= 4; ++count) {
    const float next = fmaf(re, re, fmaf(-im, im, CONSTANT[0]));
    im = fmaf(2 * re, im, CONSTANT[1]);
    re = next;
  }
  return count;
}

static void check_pixels(const int *steps) {
  for (int i = 0; i < PIXELS; ++i)
    if (steps[i] != steps_on_host(i % WIDTH, i / WIDTH)) fail("julia", "a pixel is wrong");
  printf("Result:    all %d pixels match the host's\n", PIXELS);
}

static void write_picture(const int *steps, const char *path) {
  static uint8_t rgb[PIXELS][3];
  for (int i = 0; i < PIXELS; ++i) {
    const float t = sqrtf((float)steps[i] / LIMIT);
    rgb[i][0] = 255 * t * t * (3 - 2 * t);
    rgb[i][1] = 230 * t;
    rgb[i][2] = 40 + 480 * t * (1 - t) + 140 * t * t;
  }
  png_image image = {
      .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGB};
  if (!png_image_write_to_file(&image, path, 0, rgb, 0, NULL)) fail(path, image.message);
  printf("Picture:   %s\n", path);
}

int main(int argc, char **argv) {
  if (argc != 3) fail("usage", "julia julia.spv julia.png");

  ur_device_handle_t device = open_device();
  ur_context_handle_t context;
  ur_queue_handle_t queue;
  void *steps;
  CHECK(urContextCreate(1, &device, NULL, &context));
  CHECK(urQueueCreate(context, device, NULL, &queue));
  CHECK(urUSMSharedAlloc(context, device, NULL, NULL, PIXELS * sizeof(int), &steps));

  ur_program_handle_t program = build(context, device, argv[1]);
  set_constant(program, device);
  launch(queue, program, steps);
  check_pixels(steps);
  write_picture(steps, argv[2]);

  CHECK(urUSMFree(context, steps));
  CHECK(urProgramRelease(program));
  CHECK(urQueueRelease(queue));
  CHECK(urContextRelease(context));
  CHECK(urAdapterRelease(adapter));
  CHECK(urLoaderTearDown());
  return EXIT_SUCCESS;
}
