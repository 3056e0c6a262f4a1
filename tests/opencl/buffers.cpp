// Buffers, sub-buffers and shared virtual memory.
#include "fixture.hpp"

using Buffers = OpenCL;
using Svm = OpenCL;

TEST_F(Buffers, ContradictoryArgumentsAreRefused) {
  int word = 0;
  auto create = [&](cl_mem_flags flags, size_t size, void *host) {
    return clCreateBuffer(context, flags, size, host, &code);
  };
  EXPECT_REFUSED(CL_INVALID_VALUE, create(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr));
  EXPECT_REFUSED(CL_INVALID_VALUE, create(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &word));
  EXPECT_REFUSED(CL_INVALID_VALUE, create(1ull << 40, 4, nullptr));
  EXPECT_REFUSED(CL_INVALID_HOST_PTR, create(CL_MEM_COPY_HOST_PTR, 4, nullptr));
  EXPECT_REFUSED(CL_INVALID_HOST_PTR, create(0, 4, &word));
  EXPECT_REFUSED(CL_INVALID_BUFFER_SIZE, create(0, 0, nullptr));
  EXPECT_REFUSED(CL_INVALID_BUFFER_SIZE, create(0, SIZE_MAX, nullptr));
}

TEST_F(Buffers, WritesFillsAndCopiesLandWhereTheySay) {
  cl_mem buffer = buffer_of(Ints(8));
  const cl_int pair[] = {1, 2}, seven = 7;
  EXPECT_OK(clEnqueueWriteBuffer(queue, buffer, false, 4, 8, pair, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueFillBuffer(queue, buffer, &seven, 4, 12, 8, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyBuffer(queue, buffer, buffer, 8, 24, 8, 0, nullptr, nullptr));
  EXPECT_EQ((Ints{0, 1, 2, 7, 7, 0, 2, 7}), contents(buffer));
}

TEST_F(Buffers, ABadTransferChangesNothing) {
  cl_mem buffer = buffer_of({1, 2, 3, 4});
  const cl_int zeros[4] = {};
  auto write = [&](size_t offset, size_t size, const void *from) {
    return clEnqueueWriteBuffer(queue, buffer, true, offset, size, from, 0, nullptr, nullptr);
  };
  auto fill = [&](size_t pattern, size_t offset, size_t size) {
    return clEnqueueFillBuffer(queue, buffer, zeros, pattern, offset, size, 0, nullptr, nullptr);
  };
  EXPECT_EQ(CL_INVALID_VALUE, write(4, 16, zeros));
  EXPECT_EQ(CL_INVALID_VALUE, write(SIZE_MAX, 2, zeros));
  EXPECT_EQ(CL_INVALID_VALUE, write(0, 4, nullptr));
  EXPECT_EQ(CL_INVALID_VALUE, fill(3, 0, 12));
  EXPECT_EQ(CL_INVALID_VALUE, fill(8, 4, 8));
  EXPECT_EQ(CL_INVALID_VALUE, fill(8, 0, 12));
  EXPECT_EQ(CL_MEM_COPY_OVERLAP,
            clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4, 8, 0, nullptr, nullptr));
  EXPECT_EQ((Ints{1, 2, 3, 4}), contents(buffer));
}

TEST_F(Buffers, RectanglesFollowTheirPitches) {
  cl_mem buffer = buffer_of(Ints(9));
  const size_t corner[] = {0, 0, 0}, middle[] = {4, 1, 0}, square[] = {8, 2, 1},
               column[] = {4, 3, 1};
  const size_t last_column[] = {8, 0, 0};
  Ints host = {1, 2, 3, 4};
  EXPECT_OK(clEnqueueWriteBufferRect(queue, buffer, true, middle, corner, square, 12, 0, 0, 0,
                                     host.data(), 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueCopyBufferRect(queue, buffer, buffer, last_column, corner, column, 12, 0, 12,
                                    0, 0, nullptr, nullptr));
  EXPECT_EQ((Ints{0, 0, 0, 2, 1, 2, 4, 3, 4}), contents(buffer));
  EXPECT_OK(clEnqueueReadBufferRect(queue, buffer, true, corner, corner, square, 12, 0, 0, 0,
                                    host.data(), 0, nullptr, nullptr));
  EXPECT_EQ((Ints{0, 0, 2, 1}), host);
}

TEST_F(Buffers, AMappingIsTheHostsOwnMemory) {
  Ints host = {1, 2, 3};
  cl_mem buffer = keep(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 12, host.data(), &code));
  void *mapped =
      clEnqueueMapBuffer(queue, buffer, true, CL_MAP_WRITE, 4, 8, 0, nullptr, nullptr, &code);
  EXPECT_EQ(&host[1], mapped);
  EXPECT_EQ(1u, ask<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT));
  EXPECT_OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
}

TEST_F(Buffers, AMappingThatFailsIsNotCounted) {
  cl_mem buffer = buffer_of({1});
  cl_event failed = user_event();
  EXPECT_OK(clSetUserEventStatus(failed, -1));
  EXPECT_REFUSED(
      CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
      clEnqueueMapBuffer(queue, buffer, true, CL_MAP_READ, 0, 4, 1, &failed, nullptr, &code));
  EXPECT_EQ(0u, ask<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT));
}

TEST_F(Buffers, HostAccessFlagsAreEnforced) {
  cl_mem buffer = buffer_of({1}, CL_MEM_HOST_READ_ONLY);
  EXPECT_EQ(CL_INVALID_OPERATION,
            clEnqueueWriteBuffer(queue, buffer, true, 0, 4, &code, 0, nullptr, nullptr));
  EXPECT_REFUSED(CL_INVALID_OPERATION, clEnqueueMapBuffer(queue, buffer, true, CL_MAP_WRITE, 0, 4,
                                                          0, nullptr, nullptr, &code));
  EXPECT_EQ(Ints{1}, contents(buffer));
}

TEST_F(Buffers, ASubBufferSharesItsParentsBytesAndFlags) {
  Ints values(40, 1);
  cl_mem whole = buffer_of(values, CL_MEM_HOST_READ_ONLY);
  auto cut = [&](cl_mem from, cl_mem_flags flags, cl_buffer_region region) {
    return clCreateSubBuffer(from, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  };
  cl_mem part = keep(cut(whole, 0, {128, 8}));
  EXPECT_EQ(whole, ask<cl_mem>(clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT));
  EXPECT_EQ(128u, ask<size_t>(clGetMemObjectInfo, part, CL_MEM_OFFSET));
  EXPECT_EQ(cl_mem_flags{CL_MEM_HOST_READ_ONLY | CL_MEM_COPY_HOST_PTR},
            ask<cl_mem_flags>(clGetMemObjectInfo, part, CL_MEM_FLAGS));
  cl_kernel kernel = only_kernel(built(from_spirv()));
  set(kernel, part);
  EXPECT_OK(launch(kernel, 2));
  values[32] = values[33] = 2;
  EXPECT_EQ(values, contents(whole));

  EXPECT_REFUSED(CL_MISALIGNED_SUB_BUFFER_OFFSET, cut(whole, 0, {4, 8}));
  EXPECT_REFUSED(CL_INVALID_VALUE, cut(whole, 0, {128, 36}));
  EXPECT_REFUSED(CL_INVALID_VALUE, cut(whole, CL_MEM_HOST_WRITE_ONLY, {0, 8}));
  EXPECT_REFUSED(CL_INVALID_BUFFER_SIZE, cut(whole, 0, {0, 0}));
  EXPECT_REFUSED(CL_INVALID_MEM_OBJECT, cut(part, 0, {0, 4}));
}

TEST_F(Buffers, TheDestructorCallbackWaitsForCommands) {
  cl_mem buffer = clCreateBuffer(context, 0, 4, nullptr, &code);
  cl_event gate = user_event(), destroyed = user_event();
  auto signal = [](cl_mem, void *event) { clSetUserEventStatus(cl_event(event), CL_COMPLETE); };
  EXPECT_OK(clSetMemObjectDestructorCallback(buffer, signal, destroyed));
  EXPECT_OK(clEnqueueFillBuffer(queue, buffer, &code, 4, 0, 4, 1, &gate, nullptr));
  EXPECT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ(CL_SUBMITTED, status_of(destroyed));
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clWaitForEvents(1, &destroyed));
}

TEST_F(Buffers, ASmallOverrunSparesTheNeighbours) {
  cl_kernel kernel = only_kernel(built(from_spirv()));
  std::vector<cl_mem> buffers;
  for (int count = 0; count < 16; count++)
    buffers.push_back(buffer_of({1}));
  for (cl_mem buffer : buffers) {
    set(kernel, buffer);
    EXPECT_OK(launch(kernel, 64));
  }
  for (cl_mem buffer : buffers)
    EXPECT_EQ(Ints{2}, contents(buffer));
}

TEST_F(Svm, KernelsAndCommandsShareItWithTheHost) {
  auto *shared = static_cast<cl_int *>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 16, 0));
  const cl_int three = 3;
  Ints host(4);
  cl_kernel kernel = only_kernel(built(from_spirv()));
  EXPECT_OK(clEnqueueSVMMemFill(queue, shared, &three, 4, 16, 0, nullptr, nullptr));
  EXPECT_OK(clSetKernelArgSVMPointer(kernel, 0, shared + 1));
  EXPECT_OK(launch(kernel, 2));
  EXPECT_OK(clEnqueueSVMMemcpy(queue, false, host.data(), shared, 16, 0, nullptr, nullptr));
  EXPECT_OK(clSetKernelArgSVMPointer(kernel, 0, host.data()));
  EXPECT_OK(launch(kernel, 2));
  EXPECT_OK(clEnqueueSVMMap(queue, true, CL_MAP_READ, shared, 16, 0, nullptr, nullptr));
  EXPECT_EQ((Ints{6, 12, 6, 3}), host);
  EXPECT_OK(clEnqueueSVMUnmap(queue, shared, 0, nullptr, nullptr));
  EXPECT_EQ(CL_INVALID_VALUE,
            clEnqueueSVMMemFill(queue, shared, &three, 4, 20, 0, nullptr, nullptr));
  clSVMFree(context, shared);
}

TEST_F(Svm, BadRequestsGiveNull) {
  EXPECT_EQ(nullptr, clSVMAlloc(context, 0, 0, 0));
  EXPECT_EQ(nullptr, clSVMAlloc(context, 0, 4, 3));
  EXPECT_EQ(nullptr, clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0));
  EXPECT_EQ(nullptr, clSVMAlloc(context, CL_MEM_USE_HOST_PTR, 4, 0));
}

TEST_F(Svm, AnEnqueuedFreeFreesOrCallsBack) {
  void *shared = clSVMAlloc(context, 0, 4, 0), *heard = nullptr;
  cl_mem view = keep(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4, shared, &code));
  auto is_live = [&] {
    EXPECT_OK(clFinish(queue));
    return ask<cl_bool>(clGetMemObjectInfo, view, CL_MEM_USES_SVM_POINTER);
  };
  auto note = [](cl_command_queue, cl_uint, void **list, void *out) {
    *static_cast<void **>(out) = *list;
  };
  EXPECT_OK(clEnqueueSVMFree(queue, 1, &shared, note, &heard, 0, nullptr, nullptr));
  EXPECT_TRUE(is_live());
  EXPECT_EQ(shared, heard);
  EXPECT_OK(clEnqueueSVMFree(queue, 1, &shared, nullptr, nullptr, 0, nullptr, nullptr));
  EXPECT_FALSE(is_live());
}

TEST_F(Svm, AQueuedFreeOfManyBytesDoesNotWaitForItself) {
  void *blocks[] = {clSVMAlloc(context, 0, 513 << 20, 0), clSVMAlloc(context, 0, 64, 0)};
  EXPECT_OK(clEnqueueSVMFree(queue, 2, blocks, nullptr, nullptr, 0, nullptr, nullptr));
  EXPECT_OK(clFinish(queue));
}
