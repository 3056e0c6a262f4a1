// The objects of one sequence of calls: every handle and address that it has seen, live or not.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <map>
#include <set>
#include <typeindex>

#include "engine.hpp"

// OpenCL is called as a loader would, but without reading the first handle.
const cl_icd_dispatch &opencl();

// The memory that calls read and write. It is USM, so Ursa knows where it ends.
constexpr size_t ARENA_BYTES = 8 << 20;
char *arena();

class World {
public:
  // Starts with one object of most kinds, known to both APIs, and a second context.
  World();
  ~World();

  // Addresses are kept under `void *`.
  std::map<std::type_index, std::vector<void *>> seen;
  std::vector<uint8_t> binary;
  std::vector<cl_event> user_events;
  // Reservations outlive their context, and are freed by their sizes.
  std::set<size_t> virtual_sizes;

  template <class Handle> Handle add(Handle handle) {
    if (handle)
      seen[typeid(Handle)].push_back(handle);
    return handle;
  }

  // A call that waits while one is open would rightly never return.
  void end_user_events(cl_int status);

private:
  template <class Handle, class Create, class... Leading> Handle make(Create create, Leading...);
  template <class Native, class Get, class... Leading> void add_native(Get get, Leading...);
  template <class Handle, class Release> void release_all(Release release);
  void add_memory(ur_context_handle_t context);
  ur_program_handle_t add_program(ur_context_handle_t context);
  ur_kernel_handle_t add_kernels(ur_context_handle_t context);
};
