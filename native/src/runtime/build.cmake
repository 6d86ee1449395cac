# Included in the build of transcribe.cpp, by scripts/native-env.js. It changes none of that project's code.
if(MSVC OR CMAKE_VERSION VERSION_LESS 3.19)
  return()
endif()
set(VOICELANE_DIR "${CMAKE_CURRENT_LIST_DIR}")

# The other families' code only lays out graphs, which ggml computes, and optimising it only lengthens the build.
function(voicelane_hasten_build)
  file(GLOB_RECURSE sources "${CMAKE_SOURCE_DIR}/src/arch/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/arch/(parakeet|whisper)/[^/]+$")
  set_source_files_properties(${sources} TARGET_DIRECTORY transcribe PROPERTIES COMPILE_OPTIONS -O0)
endfunction()

# Nearly all of a clip's time is in ggml's matrix products. Their file is compiled again for newer processors, and
# products.c chooses at run time, so that one addon is fast on those and still runs on any with AVX2.
function(voicelane_add_products)
  set(source "${CMAKE_SOURCE_DIR}/ggml/src/ggml-cpu/llamafile/sgemm.cpp")
  # With these, GCC's code for the products is some 8% faster.
  set(scheduled "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns>;$<$<CXX_COMPILER_ID:GNU>:-fsched-pressure>")
  set_source_files_properties("${source}" TARGET_DIRECTORY ggml-cpu PROPERTIES
    COMPILE_DEFINITIONS llamafile_sgemm=products_avx2 COMPILE_OPTIONS "${scheduled}")
  set(copy "${CMAKE_BINARY_DIR}/products-avx512.cpp")
  file(CONFIGURE OUTPUT "${copy}" CONTENT "#define llamafile_sgemm products_avx512\n#include \"${source}\"\n")
  set_source_files_properties("${copy}" TARGET_DIRECTORY ggml-cpu PROPERTIES
    COMPILE_OPTIONS "${scheduled};-mavx512f;-mavx512vl;-mavx512bw;-mavx512dq;-mavx512vnni")
  target_sources(ggml-cpu PRIVATE "${copy}" "${VOICELANE_DIR}/products.c")
endfunction()

cmake_language(DEFER CALL voicelane_hasten_build)
if(GGML_AVX2 AND NOT APPLE)
  cmake_language(DEFER CALL voicelane_add_products)
endif()
