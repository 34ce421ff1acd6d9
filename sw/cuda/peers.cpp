// What a device's kernels may do with another's memory. All cards lie behind one switch.
#include "sw/cuda/context.hpp"

using namespace heddle;
using namespace heddle::cuda;

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return call([&] { give(can, &card_of(device) != &card_of(peer)); });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return call([&] {
    const runtime::Device& guest = Context::current().device;
    const runtime::Device& holder = card_of(peer);
    require(&holder != &guest, cudaErrorInvalidDevice);
    require(flags == 0);
    AddressSpace& memory = AddressSpace::instance();
    require(!memory.guests_of(holder)[guest.index()], cudaErrorPeerAccessAlreadyEnabled);
    memory.set_guests(holder, memory.guests_of(holder).set(guest.index()));
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return call([&] {
    Context& guest = Context::current();
    const runtime::Device& holder = card_of(peer);
    AddressSpace& memory = AddressSpace::instance();
    require(memory.guests_of(holder)[guest.device.index()], cudaErrorPeerAccessNotEnabled);
    guest.synchronize();
    memory.set_guests(holder, memory.guests_of(holder).reset(guest.device.index()));
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to) {
  return call([&] {
    require(&card_of(from) != &card_of(to), cudaErrorInvalidDevice);
    require(attribute >= cudaDevP2PAttrPerformanceRank &&
            attribute <= cudaDevP2PAttrCudaArrayAccessSupported);
    // All links have the first rank, and PCIe has only a few of CUDA's atomics.
    give(value, attribute == cudaDevP2PAttrAccessSupported);
  });
}
