heddle_library(sampling
  SOURCES kernel_history.cpp kriging.cpp launch_sampler.cpp sampler.cpp samples.cpp skimmed_counts.cpp work.cpp
  USES heddle::support)
