add_executable(backtest main.cc plan.cc trace.cc)
set_target_properties(backtest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_link_libraries(backtest PRIVATE slurmlens_model slurmlens_system CLI11::CLI11 Boost::headers)
