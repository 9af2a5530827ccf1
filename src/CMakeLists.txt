# One object library for each layer. A layer names the layers whose headers it may include, and
# tests/structure/test_layers.py holds it to that.
function(gannet_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "SOURCES;USES")
  add_library(gannet_${name} OBJECT ${LAYER_SOURCES})
  target_include_directories(gannet_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  list(TRANSFORM LAYER_USES PREPEND gannet_)
  target_link_libraries(gannet_${name} PUBLIC gannet_third_party ${LAYER_USES})
  set_property(GLOBAL APPEND PROPERTY GANNET_OBJECTS $<TARGET_OBJECTS:gannet_${name}>)
endfunction()

# A layer made of every source file in some folders.
function(gannet_folder_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "FOLDERS;USES")
  list(TRANSFORM LAYER_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${LAYER_FOLDERS})
  gannet_layer(${name} SOURCES ${sources} USES ${LAYER_USES})
endfunction()

gannet_folder_layer(core FOLDERS core)
gannet_folder_layer(ops FOLDERS ops USES core)
gannet_folder_layer(graph FOLDERS graph USES ops)
gannet_folder_layer(passes FOLDERS passes USES graph)
gannet_folder_layer(runtime FOLDERS runtime USES passes)
gannet_folder_layer(common FOLDERS backends/common USES graph)
gannet_folder_layer(reference FOLDERS backends/reference USES common)
gannet_folder_layer(cpu FOLDERS backends/cpu backends/cpu/chains backends/cpu/isa backends/cpu/maps backends/cpu/matrices
                    USES common)
gannet_folder_layer(formats FOLDERS formats/native formats/tflite USES graph)
gannet_folder_layer(onnx FOLDERS formats/onnx USES graph)
gannet_folder_layer(c FOLDERS adapters/c USES core)
gannet_layer(library SOURCES library.cpp model_file.cpp USES runtime reference cpu formats onnx)
target_compile_definitions(gannet_library PRIVATE GANNET_VERSION="${PROJECT_VERSION}")

# A pack cache is good for one build: that is, for one state of the code that packs and reads weights.
file(GLOB_RECURSE packing_sources CONFIGURE_DEPENDS core/* backends/common/* backends/cpu/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${packing_sources})
set(build_id "${PROJECT_VERSION} ${CMAKE_SYSTEM_PROCESSOR}")
foreach(source ${packing_sources})
  file(SHA256 ${source} digest)
  string(SHA256 build_id "${build_id} ${digest}")
endforeach()
set_source_files_properties(core/pack_cache.cpp PROPERTIES COMPILE_DEFINITIONS GANNET_BUILD_ID="${build_id}")

# The kernels are built once for each instruction set, and always optimized: see kernels/vectors.h.
function(gannet_kernels isa)
  gannet_folder_layer(kernels_${isa} FOLDERS backends/cpu/kernels USES common)
  target_compile_options(gannet_kernels_${isa} PRIVATE -O2 -fno-strict-aliasing ${ARGN})
  # GCC takes each file of a joined unit for a header, where private types would be a fault.
  target_compile_options(gannet_kernels_${isa} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  target_compile_definitions(gannet_kernels_${isa} PRIVATE GANNET_TARGET=${isa} HWY_COMPILE_ONLY_STATIC
                             HWY_DISABLE_PCLMUL_AES HWY_IS_DEBUG_BUILD=0)
endfunction()

# Tests read this file's loops from its own object.
set_source_files_properties(backends/cpu/kernels/dense.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_flags -mavx2 -mfma -mf16c -mbmi -mbmi2)
  gannet_kernels(portable -mssse3)
  gannet_kernels(avx2 ${avx2_flags} -mtune=skylake)
  gannet_kernels(avx512 ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mtune=icelake-server)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Where Highway may dispatch at run time, it marks its functions as needing Arm's cryptography extension.
  # GCC's first scheduling pass hoists so many loads that the sums spill.
  set(arm_flags -DTOOLCHAIN_MISS_SYS_AUXV_H $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
  gannet_kernels(neon ${arm_flags} -march=armv8-a -mtune=cortex-a72)
  gannet_kernels(dotprod ${arm_flags} -march=armv8.2-a+dotprod -mtune=cortex-a76)
  gannet_kernels(i8mm ${arm_flags} -march=armv8.2-a+dotprod+i8mm -mtune=neoverse-v1)
else()
  message(FATAL_ERROR "Gannet runs on x86-64 and aarch64, and not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
foreach(format tflite native)
  set(folder ${generated}/formats/${format})
  file(GLOB schemas CONFIGURE_DEPENDS formats/${format}/*.fbs)
  list(TRANSFORM schemas REPLACE ".*/(.*)\\.fbs" "${folder}/\\1_generated.h" OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${headers} DEPENDS ${schemas}
                     COMMAND ${FLATC} --cpp --scoped-enums --no-warnings -o ${folder} ${schemas})
  target_sources(gannet_formats PRIVATE ${headers})
endforeach()
target_include_directories(gannet_formats SYSTEM PUBLIC ${generated})
# The one part of FlatBuffers that would need its library: parsing numbers from text.
target_compile_definitions(gannet_formats PUBLIC FLATBUFFERS_LOCALE_INDEPENDENT=0)

get_property(objects GLOBAL PROPERTY GANNET_OBJECTS)
add_library(gannet SHARED ${objects})
add_library(gannet_static STATIC EXCLUDE_FROM_ALL ${objects})
foreach(target gannet gannet_static)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PRIVATE gannet_third_party Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
add_library(gannet::gannet ALIAS gannet)
# Keeps Gannet's copies of fmt and FlatBuffers from clashing with the host program's.
target_link_options(gannet PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-Bsymbolic-functions)

# A wheel cannot hold symbolic links.
if(NOT SKBUILD)
  set_target_properties(gannet PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()
gannet_install(gannet EXPORT gannet)

if(GANNET_BUILD_NNAPI)
  add_subdirectory(adapters/nnapi)
endif()
if(GANNET_BUILD_DELEGATE)
  add_subdirectory(adapters/delegate)
endif()
if(GANNET_BUILD_GPU)
  add_subdirectory(backends/opencl)
endif()
if(GANNET_BUILD_CLI)
  add_subdirectory(cli)
endif()
