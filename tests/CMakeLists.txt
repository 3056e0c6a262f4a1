# The Unified Runtime conformance tests, against a tree that `make dist` laid out:
#   cmake -S tests -B build/tests -DURSA_DIST=$PWD/dist && cmake --build build/tests
#   ctest --test-dir build/tests                 add -T memcheck to run them under Valgrind
cmake_minimum_required(VERSION 3.18)
project(ursa-tests C CXX)

set(URSA_DIST "${PROJECT_SOURCE_DIR}/../dist" CACHE PATH "The tree to test")
set(CMAKE_CXX_STANDARD 17)
set(MEMORYCHECK_COMMAND_OPTIONS
    "--error-exitcode=1 --leak-check=full --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect --fair-sched=yes"
    CACHE STRING "Valgrind's options")
include(CTest)
find_package(GTest REQUIRED)
find_program(SPIRV_AS spirv-as REQUIRED)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
include_directories("${URSA_DIST}/include" "${PROJECT_BINARY_DIR}")

set(loader "${URSA_DIST}/lib/libur_loader.so")
set(adapter "${URSA_DIST}/lib/libur_adapter_ursa.so")

# The tests learn the API from the headers, so a new function cannot go untested.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             "${URSA_DIST}/include/ur_api.h" "${URSA_DIST}/include/ur_ddi.h")
file(READ "${URSA_DIST}/include/ur_api.h" api)
string(REGEX MATCHALL "ur_result_t ur[A-Z][A-Za-z0-9]*" functions "${api}")
list(TRANSFORM functions REPLACE "ur_result_t (.*)" "FUNCTION(\\1)")
list(JOIN functions "\n" functions)
file(READ "${URSA_DIST}/include/ur_ddi.h" ddi)
string(REGEX MATCHALL "struct ur_[a-z0-9_]+_dditable_t|ur_pfn[A-Za-z0-9]+_t pfn[A-Za-z0-9]+|urGet[A-Za-z0-9]+Table"
       slots "${ddi}")
list(TRANSFORM slots REPLACE "^struct (.*)" "BEGIN_TABLE(\\1)")
list(TRANSFORM slots REPLACE "^ur_pfn(.*)_t (.*)" "SLOT(ur\\1, \\2)")
list(TRANSFORM slots REPLACE "^(urGet.*)" "END_TABLE(\\1)")
list(JOIN slots "\n" slots)
file(CONFIGURE OUTPUT functions.inc CONTENT "${functions}\n")
file(CONFIGURE OUTPUT slots.inc CONTENT "${slots}\n")

file(GLOB kernel_sources CONFIGURE_DEPENDS ur/kernels/*.spvasm)
foreach(source IN LISTS kernel_sources)
  get_filename_component(name "${source}" NAME_WE)
  add_custom_command(OUTPUT ${name}.spv DEPENDS "${source}"
                     COMMAND "${SPIRV_AS}" --target-env spv1.2 "${source}" -o ${name}.spv)
  list(APPEND kernels ${name}.spv)
endforeach()

# Compiled once, as one unit, and then linked for each door.
file(GLOB case_sources CONFIGURE_DEPENDS ur/cases/*.cpp)
add_library(cases OBJECT ur/main.cpp ${case_sources} ${kernels})
set_target_properties(cases PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(cases PUBLIC BUILD_DIR="${PROJECT_BINARY_DIR}" ADAPTER="${adapter}")
target_link_libraries(cases PUBLIC GTest::gtest ${CMAKE_DL_LIBS})

# Named so that Ursa takes them for upstream's loader and for libsycl.
foreach(stand_in ur_loader_stand_in ur_loader_between sycl sycl-preview)
  add_library(${stand_in} MODULE ur/loader_stand_in.c)
  add_dependencies(cases ${stand_in})
endforeach()
target_compile_definitions(ur_loader_between PRIVATE BETWEEN_RELEASES)

foreach(door linked dlopened)
  add_executable(ur_${door} ur/${door}.cpp)
  target_link_libraries(ur_${door} cases)
  add_test(NAME ur_${door} COMMAND ur_${door} --gtest_brief=1)
  set_tests_properties(ur_${door} PROPERTIES
                       ENVIRONMENT "URSA_THREADS=2;URSA_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")
endforeach()
target_link_libraries(ur_linked "${loader}")

add_executable(ur_enforce ur/enforce.cpp)
target_link_libraries(ur_enforce GTest::gtest_main "${loader}")
add_test(NAME ur_enforce COMMAND ur_enforce --gtest_brief=1)

add_executable(ur_from_c ur/from_c.c)
set_target_properties(ur_from_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(ur_from_c "${loader}" ${CMAKE_DL_LIBS})
add_test(NAME ur_from_c COMMAND ur_from_c)

add_subdirectory(host)
add_subdirectory(opencl)
add_subdirectory(../fuzz/api fuzz)
