#include <CL/cl_ext.h>

#include "tests/sw/opencl/fixture.hpp"

namespace {

using testing::ElementsAre;

class Queues : public OpenCl {
 protected:
  static cl_ulong start(cl_event event) {
    return info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
  }
  static cl_ulong end(cl_event event) {
    return info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  }

  cl_command_queue queue_with(cl_queue_properties_khr priority) {
    const auto create = reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
        clGetExtensionFunctionAddressForPlatform(platform,
                                                 "clCreateCommandQueueWithPropertiesKHR"));
    const cl_queue_properties_khr list[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE,
                                            CL_QUEUE_PRIORITY_KHR, priority, 0};
    return create(context, device, list, &error);
  }
};

TEST_F(Queues, AnOutOfOrderQueueOverlapsKernelsThatNoEventOrders) {
  cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_kernel spin = kernel("spin", buffer_of(Ints(32)), 20000U);
  cl_event first = launch(spin, 32, {}, loose);
  cl_event following = launch(spin, 32, {first}, loose);
  cl_event beside = launch(spin, 32, {}, loose);
  ASSERT_OK(clFinish(loose));
  EXPECT_LT(start(beside), end(first));
  EXPECT_GE(start(following), end(first));
}

TEST_F(Queues, NoNumberOfHeldCommandsHoldsUpAnOutOfOrderQueue) {
  cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem counter = buffer_of({0, 0});
  cl_kernel count = kernel("count", counter);
  cl_event user = clCreateUserEvent(context, nullptr);
  for (int held = 0; held < 40; ++held) launch(count, 1, {user}, loose);
  cl_event passing = launch(count, 1, {}, loose);
  ASSERT_OK(clWaitForEvents(1, &passing));
  ASSERT_OK(clSetUserEventStatus(user, CL_COMPLETE));
  for (int more = 0; more < 59; ++more) launch(count, 1, {}, loose);
  ASSERT_OK(clFinish(loose));
  EXPECT_THAT(contents(counter), ElementsAre(0, 100));
}

TEST_F(Queues, AHighPriorityQueuesKernelPassesALowOnes) {
  EXPECT_THAT(text_info(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS),
              testing::HasSubstr("cl_khr_priority_hints"));
  constexpr size_t threads = 1 << 15;
  cl_kernel spin = kernel("spin", buffer_of(Ints(threads)), 60U);
  cl_event bulk = launch(spin, threads, {}, queue_with(CL_QUEUE_PRIORITY_LOW_KHR));
  cl_event urgent = launch(spin, threads / 8, {}, queue_with(CL_QUEUE_PRIORITY_HIGH_KHR));
  const cl_event both[] = {bulk, urgent};
  ASSERT_OK(clWaitForEvents(2, both));
  EXPECT_LT(end(urgent), end(bulk));
  queue_with(3);
  EXPECT_EQ(error, CL_INVALID_VALUE);
}

TEST_F(Queues, BuffersThatOnlyCommandsHoldMakeRoomForNewOnes) {
  const auto bytes = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE) / 3;
  for (int round = 0; round < 5; ++round) {
    cl_mem large = clCreateBuffer(context, 0, bytes, nullptr, &error);
    ASSERT_OK(error);
    launch(kernel("spin", large, 20000U), 1);
    ASSERT_OK(clReleaseMemObject(large));
  }
  EXPECT_OK(clFinish(queue));
}

}  // namespace
