// Programs from source, SPIR-V and binaries; building, compiling and linking.
#include "fixture.hpp"

#include <unistd.h>

class Programs : public OpenCL {
protected:
  cl_program compiled(const char *source) {
    cl_program program = from_source(source);
    EXPECT_OK(
        clCompileProgram(program, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
    return program;
  }

  cl_program link(std::vector<cl_program> inputs, const char *options = nullptr) {
    return clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr,
                         nullptr, &code);
  }

  static constexpr const char *CALLER =
      "int next(int); kernel void call(global int *x) { *x = next(*x); }";
};

TEST_F(Programs, SourceIsItsStringsJoined) {
  const char *strings[] = {"kernel void set(global int *x)IGNORED", "{ *x = VALUE; }"};
  const size_t lengths[] = {30, 0};
  cl_program program = keep(clCreateProgramWithSource(context, 2, strings, lengths, &code));
  EXPECT_EQ("kernel void set(global int *x){ *x = VALUE; }",
            ask_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE));
  EXPECT_EQ(Ints{42}, applied(only_kernel(built(program, "-D VALUE=42")), {0}));
}

TEST_F(Programs, LineEndsByteOrderMarksAndCommentsChangeNothing) {
  auto source = "\xEF\xBB\xBF// gr\xC3\xBC\xC3\x9F \xE9\r\n#define A \\\r\n 3\r\n"
                "kernel void set(global int *x) { *x = A * __LINE__; }\r\n";
  EXPECT_EQ(Ints{12}, applied(kernel_of(source), {0}));
}

TEST_F(Programs, AnIncludePathMayHoldSpaces) {
  std::string folder = testing::TempDir() + "ursa headers XXXXXX";
  ASSERT_NE(nullptr, mkdtemp(folder.data()));
  std::string header = folder + "/value.h", options = "-I \"" + folder + "\"";
  std::ofstream(header) << "#define VALUE 5\n";
  auto source = "#include \"value.h\"\nkernel void set(global int *x) { *x = VALUE; }";
  EXPECT_EQ(Ints{5}, applied(kernel_of(source, options.c_str()), {0}));
  unlink(header.c_str());
  rmdir(folder.c_str());
}

TEST_F(Programs, AFailedBuildLogsTheUsersLineAndCallsBack) {
  cl_program program = from_source("kernel void broken() {\n\n  missing = 1;\n}");
  cl_program heard = nullptr;
  auto note = [](cl_program done, void *out) { *static_cast<cl_program *>(out) = done; };
  EXPECT_EQ(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, nullptr, nullptr, note, &heard));
  EXPECT_EQ(program, heard);
  EXPECT_HOLDS(log_of(program), ":3:3: error: use of undeclared identifier 'missing'");
  EXPECT_EQ(CL_BUILD_ERROR,
            ask<cl_int>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS));
  EXPECT_REFUSED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel(program, "broken", &code));
}

TEST_F(Programs, EachStepRefusesUnknownOptionsWithItsOwnCode) {
  cl_program program = from_source(COPY);
  for (auto options : {"-fplugin=x.so", "-Xclang -load", "-o out", "-MD", "@file"})
    EXPECT_EQ(CL_INVALID_BUILD_OPTIONS, try_build(program, options)) << options;
  EXPECT_EQ(CL_INVALID_COMPILER_OPTIONS,
            clCompileProgram(program, 0, nullptr, "-bogus", 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_REFUSED(CL_INVALID_LINKER_OPTIONS, link({compiled(COPY)}, "-bogus"));
}

TEST_F(Programs, SpirvTakesSpecialisationConstants) {
  cl_program program = from_spirv();
  EXPECT_EQ(scale_module(), ask_all<unsigned char>(clGetProgramInfo, program, CL_PROGRAM_IL));
  const cl_int five = 5;
  EXPECT_EQ(CL_INVALID_SPEC_ID, clSetProgramSpecializationConstant(program, 8, 4, &five));
  EXPECT_EQ(CL_INVALID_VALUE, clSetProgramSpecializationConstant(program, 7, 2, &five));
  EXPECT_OK(clSetProgramSpecializationConstant(program, 7, 4, &five));
  EXPECT_EQ((Ints{5, 10}),
            applied(only_kernel(built(from_binary(binary_of(built(program))))), {1, 2}));
}

TEST_F(Programs, CannotBeRebuiltWhileItHasKernels) {
  cl_program program = built(from_spirv());
  only_kernel(program);
  EXPECT_EQ(CL_INVALID_OPERATION, try_build(program));
}

TEST_F(Programs, DamagedModulesAndBinariesAreRefused) {
  Bytes binary = binary_of(built(from_spirv()));
  const unsigned char *start = binary.data();
  EXPECT_REFUSED(CL_INVALID_VALUE,
                 clCreateProgramWithIL(context, "not SPIR-V at all...", 20, &code));
  for (size_t size = 0; size < binary.size(); size += 7) {
    cl_int status = 0, expected = size ? CL_INVALID_BINARY : CL_INVALID_VALUE;
    EXPECT_REFUSED(expected,
                   clCreateProgramWithBinary(context, 1, &device, &size, &start, &status, &code));
    EXPECT_EQ(expected, status);
  }
}

TEST_F(Programs, ObjectsLinkWithALibraryThatWasSaved) {
  cl_program callee = from_source("#include \"in/step.h\"\nint next(int x) { return x + STEP; }");
  cl_program header = from_source("#define STEP 10");
  const char *name = "in/step.h";
  EXPECT_OK(clCompileProgram(callee, 0, nullptr, nullptr, 1, &header, &name, nullptr, nullptr));
  cl_program library = from_binary(binary_of(keep(link({callee}, "-create-library"))));
  EXPECT_EQ(CL_PROGRAM_BINARY_TYPE_LIBRARY,
            ask<cl_int>(clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE));
  EXPECT_EQ(Ints{11}, applied(only_kernel(keep(link({compiled(CALLER), library}))), {1}));
}

TEST_F(Programs, AFailedLinkStillGivesItsLog) {
  cl_program failed = keep(link({compiled(CALLER)}));
  EXPECT_EQ(CL_LINK_PROGRAM_FAILURE, code);
  EXPECT_HOLDS(log_of(failed), "next");
  EXPECT_REFUSED(CL_INVALID_OPERATION, link({from_source(CALLER)}));
}

// A context of two sub-devices. The helpers use the one that `use` picked last.
class TwoDevices : public Programs {
protected:
  static constexpr const char *SET = "kernel void set(global int *x MORE) { *x = VALUE; }";
  cl_device_id parts[2];

  void SetUp() override {
    Programs::SetUp();
    const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    ASSERT_EQ(CL_SUCCESS, clCreateSubDevices(device, halves, 2, parts, nullptr));
    context = keep(clCreateContext(nullptr, 2, parts, nullptr, nullptr, &code));
    for (auto part : parts)
      keep(part, clReleaseDevice);
  }

  void use(int index) { device = parts[index], queue = new_queue(0); }

  cl_int build_for(int index, cl_program program, const char *options) {
    return clBuildProgram(program, 1, parts + index, options, nullptr, nullptr);
  }
};

TEST_F(TwoDevices, EachHasItsOwnBuildAndBinary) {
  cl_program program = from_source(SET);
  EXPECT_OK(build_for(0, program, "-DMORE= -DVALUE=0"));
  auto sizes = ask_all<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  EXPECT_EQ(0u, sizes.at(1));
  EXPECT_OK(build_for(1, program, "-DMORE= -DVALUE=1"));
  sizes = ask_all<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  Bytes first(sizes[0]), second(sizes[1]);
  const unsigned char *binaries[] = {first.data(), second.data()};
  EXPECT_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, nullptr));
  Ints statuses(2, 1);
  auto load = [&] {
    return clCreateProgramWithBinary(context, 2, parts, sizes.data(), binaries, statuses.data(),
                                     &code);
  };
  cl_kernel kernel = only_kernel(built(keep(load())));
  for (int index : {0, 1, 0}) {
    use(index);
    EXPECT_EQ(Ints{index}, applied(kernel, {9}));
  }
  second.back() ^= 1;
  EXPECT_REFUSED(CL_INVALID_BINARY, load());
  EXPECT_EQ((Ints{CL_SUCCESS, CL_INVALID_BINARY}), statuses);
}

TEST_F(TwoDevices, AKernelTakesTheSameArgumentsOnAll) {
  cl_program program = from_source(SET);
  EXPECT_OK(build_for(0, program, "-DMORE= -DVALUE=0"));
  EXPECT_OK(build_for(1, program, "-DMORE=,long/**/y -DVALUE=y"));
  EXPECT_REFUSED(CL_INVALID_KERNEL_DEFINITION, clCreateKernel(program, "set", &code));
  cl_uint count = 1;
  EXPECT_OK(clCreateKernelsInProgram(program, 0, nullptr, &count));
  EXPECT_EQ(0u, count);
}

TEST_F(TwoDevices, ALinkLeavesOutADeviceThatHasNoInput) {
  cl_program object = from_source(SET);
  EXPECT_OK(clCompileProgram(object, 1, parts, "-DMORE= -DVALUE=3", 0, nullptr, nullptr, nullptr,
                             nullptr));
  cl_kernel kernel = only_kernel(keep(link({object})));
  use(0);
  EXPECT_EQ(Ints{3}, applied(kernel, {0}));
  use(1);
  EXPECT_EQ(CL_INVALID_PROGRAM_EXECUTABLE, launch(kernel, 1));
  EXPECT_REFUSED(CL_INVALID_OPERATION, link({object, compiled(COPY)}));
}

// A program that was loaded from a binary and built, with one kernel.
class KernelsInProgram : public OpenCL {
protected:
  cl_program program = nullptr;
  cl_kernel kernel = nullptr;
  cl_uint count = 0;

  void SetUp() override {
    OpenCL::SetUp();
    program = from_binary(binary_of(built(from_source(COPY))));
    ASSERT_EQ(CL_SUCCESS, clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
  }
};

TEST_F(KernelsInProgram, GivesAWorkingKernelAndTheCount) {
  EXPECT_OK(clCreateKernelsInProgram(program, 1, &kernel, &count));
  EXPECT_EQ(1u, count);
  cl_mem to = buffer_of({0, 0});
  set(keep(kernel), buffer_of({3, 4}), to);
  EXPECT_OK(launch(kernel, 2));
  EXPECT_EQ((Ints{3, 4}), contents(to));
}

TEST_F(KernelsInProgram, GivesTheCountAloneAndKeepsNoKernel) {
  EXPECT_OK(clCreateKernelsInProgram(program, 0, nullptr, &count));
  EXPECT_EQ(1u, count);
  EXPECT_OK(try_build(program));
}

TEST_F(KernelsInProgram, GivesTheKernelAlone) {
  EXPECT_OK(clCreateKernelsInProgram(program, 1, &kernel, nullptr));
  EXPECT_EQ("copy", ask_text(clGetKernelInfo, keep(kernel), CL_KERNEL_FUNCTION_NAME));
}

TEST_F(KernelsInProgram, RefusesANullProgram) {
  EXPECT_EQ(CL_INVALID_PROGRAM, clCreateKernelsInProgram(nullptr, 1, &kernel, nullptr));
  EXPECT_EQ(nullptr, kernel);
  EXPECT_EQ(CL_INVALID_KERNEL, clReleaseKernel(kernel));
}

TEST_F(KernelsInProgram, RefusesTooShortAnArray) {
  EXPECT_EQ(CL_INVALID_VALUE, clCreateKernelsInProgram(program, 0, &kernel, &count));
  EXPECT_EQ(nullptr, kernel);
}
