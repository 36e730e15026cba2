add_executable(litho_example_classify classify.cc)
target_link_libraries(litho_example_classify PRIVATE litho::litho)

add_test(NAME example_classify COMMAND litho_example_classify ${CMAKE_CURRENT_SOURCE_DIR}/digits/digits.tflite)
set_tests_properties(example_classify PROPERTIES PASS_REGULAR_EXPRESSION "^It is a 4,")

# The extensions are a project of their own, built against an installed copy of the library.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
list(JOIN sanitizers " " flags)
add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component development --prefix ${prefix})
add_test(NAME example_extension
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/extension extension
                 --build-generator ${CMAKE_GENERATOR}
                 --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                                 -DCMAKE_CXX_FLAGS=${flags}
                 --test-command ${CMAKE_CTEST_COMMAND} --output-on-failure --no-tests=error)
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(example_extension PROPERTIES FIXTURES_REQUIRED installed)
