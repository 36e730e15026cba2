# The tests of the microkernels. They need no library but GoogleTest, so this folder is also a project of its own,
# which can be built for another processor: see aarch64.cmake.

cmake_minimum_required(VERSION 3.25)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(litho_microkernel_tests LANGUAGES CXX)
  include(${root}cmake/Settings.cmake)
  enable_testing()

  # Debian's cross compilers find the headers of this machine's fmt and GoogleTest, but cannot link their libraries.
  add_library(fmt::fmt INTERFACE IMPORTED)
  set_source_files_properties(${root}src/base/error.cc PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY)
  set(GTEST_SOURCES /usr/src/googletest/googletest CACHE PATH "GoogleTest's sources")
  add_library(gtest_main STATIC ${GTEST_SOURCES}/src/gtest-all.cc ${GTEST_SOURCES}/src/gtest_main.cc)
  target_include_directories(gtest_main SYSTEM PUBLIC ${GTEST_SOURCES}/include PRIVATE ${GTEST_SOURCES})
  target_compile_options(gtest_main PRIVATE -O0 -w)
  add_library(GTest::gtest_main ALIAS gtest_main)

  include(${root}cmake/InstructionSets.cmake)
  # It has no instruction of its own to test, and builds much sooner so.
  target_compile_options(litho_portable PRIVATE -Og)
else()
  litho_find_package(fmt 9)
endif()

litho_add_set_list(litho_tested_sets ON)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(litho_microkernel_tests ${sources} ${root}src/backends/cpu/quantized.cc ${root}src/base/error.cc
                                       ${root}src/base/fixed_point.cc)
target_include_directories(litho_microkernel_tests PRIVATE ${root}include ${root}src)
target_compile_options(litho_microkernel_tests PRIVATE -Og)
target_link_libraries(litho_microkernel_tests PRIVATE litho_tested_sets fmt::fmt GTest::gtest_main)

if(CMAKE_CROSSCOMPILING)
  # Each set runs on a processor that has no more than it needs, and fails if it is not offered there.
  set(sets neondot neon portable)
  set(processors cortex-a76 cortex-a53 cortex-a53)
  foreach(set processor IN ZIP_LISTS sets processors)
    add_test(NAME microkernels_${set} COMMAND litho_microkernel_tests --gtest_filter=*/${set})
    set_tests_properties(microkernels_${set} PROPERTIES ENVIRONMENT QEMU_CPU=${processor}
                         FAIL_REGULAR_EXPRESSION "Running 0 tests")
  endforeach()
  add_test(NAME neondot_is_not_offered_without_it COMMAND litho_microkernel_tests --gtest_list_tests)
  set_tests_properties(neondot_is_not_offered_without_it PROPERTIES ENVIRONMENT QEMU_CPU=cortex-a53
                       FAIL_REGULAR_EXPRESSION "/neondot")
else()
  add_test(NAME microkernels COMMAND litho_microkernel_tests --gtest_brief=1)
endif()
