# cmake -S examples/c -B out -DCMAKE_PREFIX_PATH=WHERE_URSA_IS && cmake --build out
# out/julia out/julia.spv julia.png
cmake_minimum_required(VERSION 3.18)
project(julia C)

find_package(Ursa REQUIRED)
find_package(PNG REQUIRED)
find_program(CLANG NAMES clang-22 clang REQUIRED)

add_custom_command(
  OUTPUT julia.spv
  DEPENDS julia.cl
  COMMAND "${CLANG}" --target=spirv64 -cl-std=CL2.0 -O1
          -c "${CMAKE_CURRENT_SOURCE_DIR}/julia.cl" -o julia.spv
  VERBATIM)

add_executable(julia julia.c julia.spv)
target_link_libraries(julia PRIVATE Ursa::ur_loader PNG::PNG m)
