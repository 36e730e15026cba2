litho_find_package(fmt 9)
litho_find_package(FlatBuffers CONFIG)
find_package(Threads REQUIRED)
find_library(LITHO_FARMHASH farmhash)
if(NOT LITHO_FARMHASH)
  litho_missing(FarmHash)
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(schema ${CMAKE_CURRENT_SOURCE_DIR}/tflite/schema.fbs)
add_custom_command(
  OUTPUT ${generated}/schema_generated.h ${generated}/schema_bfbs_generated.h
  COMMAND flatbuffers::flatc --cpp --gen-all --scoped-enums --no-warnings --binary --schema --bfbs-gen-embed
          -o ${generated} ${schema}
  DEPENDS ${schema} tflite/options.fbs)

# Each part is an object library, of the sources that no earlier part took.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
macro(litho_add_part target pattern)
  set(taken ${sources})
  list(FILTER taken INCLUDE REGEX "^(${pattern})")
  list(REMOVE_ITEM sources ${taken})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${taken})
  litho_unite_folders(${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
  target_link_libraries(${target} PUBLIC fmt::fmt Threads::Threads)
endmacro()

list(FILTER sources EXCLUDE REGEX "^backends/cpu/(micro/|instruction_sets.cc)")
if(NOT LITHO_GPU)
  list(FILTER sources EXCLUDE REGEX "^backends/(gpu|vulkan|gles)/")
endif()

# The one file that uses toml++, apart, so that its flags reach no other.
litho_add_part(litho_toml targets/document.cc)
litho_add_part(litho_tools "codegen/|package/|targets/|runtime/(backend_target|compile|survey|target|typical_uses).cc")
litho_add_part(litho_loading "builder/|extension/|import/|passes/|tflite/")
# What a run goes through. It brings the other parts with it: the unit tests link it, to reach what the library hides.
litho_add_part(litho_core ".")

target_sources(litho_loading PRIVATE ${generated}/schema_generated.h)
target_link_libraries(litho_loading PRIVATE flatbuffers::flatbuffers)
target_sources(litho_core INTERFACE $<TARGET_OBJECTS:litho_loading>)
target_link_libraries(litho_core PRIVATE ${LITHO_FARMHASH})

# Parsing these is half the time that most files take.
foreach(part IN ITEMS litho_core litho_loading litho_tools)
  target_precompile_headers(${part} PRIVATE <algorithm> <array> <bitset> <cmath> <deque> <filesystem> <functional>
                            <map> <memory> <mutex> <optional> <span> <string> <variant> <vector> <fmt/core.h>)
endforeach()
if(is_for_shipping AND NOT LITHO_TOOLS)
  # A build without the tools is one for size, and no run goes through this code.
  target_compile_options(litho_loading PRIVATE -Os)
endif()
# Otherwise FlexBuffers, to parse text that we never give it, needs a static library that cannot go into a shared one.
set_source_files_properties(tflite/flexbuffer.cc PROPERTIES COMPILE_DEFINITIONS FLATBUFFERS_LOCALE_INDEPENDENT=0)
set_source_files_properties(runtime/version.cc PROPERTIES COMPILE_DEFINITIONS LITHO_VERSION="${PROJECT_VERSION}")

if(LITHO_GPU)
  include(${PROJECT_SOURCE_DIR}/cmake/Gpu.cmake)
endif()

if(LITHO_TOOLS)
  litho_find_package(nlohmann_json)
  litho_find_package(tomlplusplus 3.3)
  litho_embed_files(${generated}/builtin_profiles.inc ${PROJECT_SOURCE_DIR}/targets *.toml)
  litho_embed_files(${generated}/c_kernels.inc ${CMAKE_CURRENT_SOURCE_DIR}/codegen/kernels *.c *.h)
  target_link_libraries(litho_tools PRIVATE nlohmann_json::nlohmann_json)
  target_link_libraries(litho_toml PRIVATE tomlplusplus::tomlplusplus)
  target_sources(litho_core INTERFACE $<TARGET_OBJECTS:litho_tools> $<TARGET_OBJECTS:litho_toml>)
  target_link_libraries(litho_core INTERFACE $<LINK_ONLY:tomlplusplus::tomlplusplus>)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/InstructionSets.cmake)
litho_add_set_list(litho_set_list ${LITHO_EMULATED_SETS})
target_link_libraries(litho_core INTERFACE litho_set_list)

add_library(litho SHARED)
add_library(litho::litho ALIAS litho)
# The source interface is kept from release to release, but not the layout of its structs.
set_target_properties(litho PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
litho_export_only(litho exports.map)
litho_link_for_size(litho)
target_link_libraries(litho PRIVATE litho_core)
target_include_directories(litho PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(litho PUBLIC cxx_std_20)

if(LITHO_SANITIZE)
  # FlatBuffers reads scalars in place, and files are accepted however their writer aligned them.
  set_source_files_properties(tflite/flexbuffer.cc tflite/read_model.cc tflite/read_options.cc PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=alignment)
endif()
