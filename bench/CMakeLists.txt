if(GANNET_BUILD_NNAPI)
  add_executable(nnapi_overhead nnapi_overhead.cpp)
  target_link_libraries(nnapi_overhead PRIVATE gannet neuralnetworks)
endif()
