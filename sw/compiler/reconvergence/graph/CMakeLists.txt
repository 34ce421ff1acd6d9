heddle_library(flow_graph
  SOURCES chance.cpp classic_passes.cpp code_joins.cpp gathering.cpp graph.cpp graphviz.cpp
          heddle_pass.cpp joins.cpp levels.cpp loops.cpp placement.cpp ragged_loops.cpp
  PRIVATE heddle::isa fmt::fmt)
