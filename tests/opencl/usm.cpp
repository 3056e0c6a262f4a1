// cl_intel_unified_shared_memory.
#include "fixture.hpp"

class Usm : public OpenCL {
protected:
  cl_int *shared(size_t count, const cl_mem_properties_intel *properties = nullptr) {
    return static_cast<cl_int *>(
        EXTENSION(clSharedMemAllocINTEL)(context, device, properties, count * 4, 0, &code));
  }

  template <class T> T about(const void *address, cl_mem_info_intel name) {
    return ask<T>(EXTENSION(clGetMemAllocInfoINTEL), context, address, name);
  }

  cl_int copy(void *to, const void *from, size_t size) {
    return EXTENSION(clEnqueueMemcpyINTEL)(queue, true, to, from, size, 0, nullptr, nullptr);
  }

  cl_int fill(void *to, cl_int value, size_t size, cl_event gate = nullptr) {
    return EXTENSION(clEnqueueMemFillINTEL)(queue, to, &value, 4, size, gate != nullptr,
                                            gate ? &gate : nullptr, nullptr);
  }
};

TEST_F(Usm, AnAllocationIsDescribedFromAnyOfItsBytes) {
  struct {
    void *base;
    cl_uint type;
    cl_device_id owner;
  } made[] = {
      {EXTENSION(clHostMemAllocINTEL)(context, nullptr, 100, 0, &code), CL_MEM_TYPE_HOST_INTEL, {}},
      {EXTENSION(clDeviceMemAllocINTEL)(context, device, nullptr, 100, 128, &code),
       CL_MEM_TYPE_DEVICE_INTEL, device},
      {EXTENSION(clSharedMemAllocINTEL)(context, nullptr, nullptr, 100, 0, &code),
       CL_MEM_TYPE_SHARED_INTEL, {}},
      {shared(25), CL_MEM_TYPE_SHARED_INTEL, device},
  };
  for (auto [base, type, owner] : made) {
    const char *last = static_cast<char *>(base) + 99;
    EXPECT_EQ(type, about<cl_uint>(last, CL_MEM_ALLOC_TYPE_INTEL));
    EXPECT_EQ(base, about<void *>(last, CL_MEM_ALLOC_BASE_PTR_INTEL));
    EXPECT_EQ(100u, about<size_t>(last, CL_MEM_ALLOC_SIZE_INTEL));
    EXPECT_EQ(owner, about<cl_device_id>(last, CL_MEM_ALLOC_DEVICE_INTEL));
    EXPECT_OK(EXTENSION(clMemFreeINTEL)(context, base));
    EXPECT_EQ(cl_uint(CL_MEM_TYPE_UNKNOWN_INTEL), about<cl_uint>(last, CL_MEM_ALLOC_TYPE_INTEL));
    EXPECT_EQ(nullptr, about<void *>(last, CL_MEM_ALLOC_BASE_PTR_INTEL));
    EXPECT_EQ(0u, about<size_t>(last, CL_MEM_ALLOC_SIZE_INTEL));
    EXPECT_EQ(CL_INVALID_VALUE, EXTENSION(clMemFreeINTEL)(context, base));
  }
  EXPECT_OK(EXTENSION(clMemFreeINTEL)(context, nullptr));
}

TEST_F(Usm, FlagsAreCheckedAndKept) {
  constexpr cl_bitfield ON_HOST = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  cl_mem_properties_intel properties[] = {CL_MEM_ALLOC_FLAGS_INTEL, ON_HOST, 0};
  EXPECT_EQ(ON_HOST, about<cl_bitfield>(shared(1, properties), CL_MEM_ALLOC_FLAGS_INTEL));
  EXPECT_REFUSED(CL_INVALID_PROPERTY,
                 EXTENSION(clHostMemAllocINTEL)(context, properties, 4, 0, &code));
  properties[1] |= CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
  EXPECT_REFUSED(CL_INVALID_PROPERTY, shared(1, properties));
}

TEST_F(Usm, BadSizesAlignmentsAndDevicesAreRefused) {
  auto allocate = EXTENSION(clDeviceMemAllocINTEL);
  EXPECT_REFUSED(CL_INVALID_BUFFER_SIZE, allocate(context, device, nullptr, 0, 0, &code));
  EXPECT_REFUSED(CL_INVALID_BUFFER_SIZE, allocate(context, device, nullptr, SIZE_MAX, 0, &code));
  EXPECT_REFUSED(CL_INVALID_VALUE, allocate(context, device, nullptr, 4, 3, &code));
  EXPECT_REFUSED(CL_INVALID_VALUE, allocate(context, device, nullptr, 4, 256, &code));
  EXPECT_REFUSED(CL_INVALID_DEVICE, allocate(context, nullptr, nullptr, 4, 0, &code));
  EXPECT_REFUSED(CL_INVALID_CONTEXT, allocate(nullptr, device, nullptr, 4, 0, &code));
}

TEST_F(Usm, AKernelTakesPointersIntoAllocations) {
  cl_int *cells = shared(8);
  EXPECT_OK(fill(cells, 7, 32));
  EXPECT_OK(copy(cells, Ints{1, 2, 3}.data(), 12));
  cl_kernel kernel = kernel_of(COPY);
  EXPECT_OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, cells));
  EXPECT_OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, cells + 4));
  cl_bool yes = true;
  EXPECT_OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, 4, &yes));
  EXPECT_OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, 8, &cells));
  EXPECT_OK(launch(kernel, 3));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ((Ints{1, 2, 3, 7, 1, 2, 3, 7}), Ints(cells, cells + 8));
}

TEST_F(Usm, CopiesAndFillsStayInsideAndApart) {
  cl_int *cells = shared(4);
  EXPECT_EQ(CL_INVALID_VALUE, fill(cells, 0, 20));
  EXPECT_EQ(CL_INVALID_VALUE, fill(cells, 0, 6));
  EXPECT_EQ(CL_INVALID_VALUE, fill(reinterpret_cast<char *>(cells) + 1, 0, 4));
  EXPECT_EQ(CL_INVALID_VALUE, copy(cells, nullptr, 4));
  EXPECT_EQ(CL_MEM_COPY_OVERLAP, copy(cells + 1, cells, 8));
  EXPECT_OK(EXTENSION(clEnqueueMemsetINTEL)(queue, cells, 0x101, 16, 0, nullptr, nullptr));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(Ints(4, 0x01010101), Ints(cells, cells + 4));
}

TEST_F(Usm, HintsHaveEventsOfTheirOwnTypes) {
  cl_int *cells = shared(1);
  auto migrate = EXTENSION(clEnqueueMigrateMemINTEL);
  auto advise = EXTENSION(clEnqueueMemAdviseINTEL);
  cl_event moved = nullptr, advised = nullptr;
  EXPECT_OK(migrate(queue, cells, 4, 0, 0, nullptr, &moved));
  EXPECT_OK(advise(queue, cells, 4, 0, 0, nullptr, &advised));
  auto type = [&](cl_event it) { return ask<int>(clGetEventInfo, keep(it), CL_EVENT_COMMAND_TYPE); };
  EXPECT_EQ(CL_COMMAND_MIGRATEMEM_INTEL, type(moved));
  EXPECT_EQ(CL_COMMAND_MEMADVISE_INTEL, type(advised));
  EXPECT_EQ(CL_INVALID_VALUE, migrate(queue, cells, 4, 1 << 9, 0, nullptr, nullptr));
  EXPECT_EQ(CL_INVALID_VALUE, advise(queue, cells, 4, 1, 0, nullptr, nullptr));
}

TEST_F(Usm, ABlockingFreeWaitsForTheCommandsThatUseIt) {
  Ints seen(1 << 22);
  cl_int *cells = shared(seen.size());
  cl_event gate = user_event(), copied = nullptr;
  EXPECT_OK(fill(cells, 5, seen.size() * 4, gate));
  EXPECT_OK(EXTENSION(clEnqueueMemcpyINTEL)(queue, false, seen.data(), cells, seen.size() * 4, 0,
                                            nullptr, &copied));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(EXTENSION(clMemBlockingFreeINTEL)(context, cells));
  EXPECT_EQ(CL_COMPLETE, status_of(keep(copied)));
  EXPECT_TRUE(seen == Ints(seen.size(), 5));
}
