heddle_add_folders(device compiler firmware driver paging runtime opencl cuda benchmarks examples tools)
