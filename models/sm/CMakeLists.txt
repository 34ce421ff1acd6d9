heddle_library(sm
  SOURCES address_space.cpp coalescer.cpp constant_cache.cpp executor.cpp fast_runner.cpp
          hang_watch.cpp host_unit.cpp instruction_cache.cpp issue_stage.cpp load_store_unit.cpp
          pipeline.cpp pipeline_accesses.cpp resident_launch.cpp residents.cpp sm.cpp
          storage_ports.cpp synchronisation.cpp time_estimate.cpp
  USES heddle::support heddle::scheduler heddle::divergence)
target_compile_options(heddle_sm PRIVATE ${HEDDLE_THROWS_IN_SIMULATION})
