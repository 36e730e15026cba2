# A project of its own, which needs only an installed Litho.
cmake_minimum_required(VERSION 3.25)
project(litho_extension_examples LANGUAGES CXX)

find_package(litho 0.1 REQUIRED)

enable_testing()
foreach(example IN ITEMS custom_operators backend)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE litho::litho)
  add_test(NAME ${example} COMMAND ${example})
endforeach()
set_tests_properties(custom_operators PROPERTIES PASS_REGULAR_EXPRESSION "^1 1 8 8 27 27 \n$")
set_tests_properties(backend PROPERTIES PASS_REGULAR_EXPRESSION "^toy ran 2 operators\ncpu ran 1 operators\n2 6 12 \n$")
