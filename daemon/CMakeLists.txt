add_executable(slurmlensd main.cc)
