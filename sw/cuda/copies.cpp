#include <cstring>
#include <utility>
#include <vector>

#include "sw/cuda/context.hpp"
#include "sw/cuda/registry.hpp"

namespace heddle::cuda {
namespace {

using runtime::Extent;
using runtime::Region;

enum class Waits { yes, no };

/// One side of a copy, as the program gave it.
struct Side {
  const void* pointer;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  size_t span(const Extent& extent) const {
    require(extent.rows == 1 || row_pitch >= extent.row_bytes, cudaErrorInvalidPitchValue);
    size_t slices = 0, rows = 0, total = 0;
    require(!__builtin_mul_overflow(extent.slices - 1, slice_pitch, &slices) &&
            !__builtin_mul_overflow(extent.rows - 1, row_pitch, &rows) &&
            !__builtin_add_overflow(slices, rows, &total) &&
            !__builtin_add_overflow(total, extent.row_bytes, &total));
    return total;
  }

  char* row(size_t slice, size_t row) const {
    return static_cast<char*>(const_cast<void*>(pointer)) + slice * slice_pitch + row * row_pitch;
  }
};

struct Placed {
  Region region;
  bool on_host;
  bool pageable;
};

Placed place(const Side& side, const Extent& extent, bool must_be_on_device) {
  require(side.pointer != nullptr);
  const size_t span = side.span(extent);
  const Allocation* allocation = AddressSpace::instance().find(side.pointer);
  Placed placed{};
  if (allocation != nullptr) {
    if (allocation->is_in_vram()) Context::of(*allocation->device);
    placed = {allocation->region(side.pointer, span), allocation->in_host_memory(), false};
    // Where the program's own memory lies within a page varies between runs, and would move times.
    if (allocation->kind == Allocation::Kind::registered) {
      placed.region = runtime::Memory::pin(side.pointer, span)->at();
    }
  } else {
    require(!must_be_on_device &&
            !HEDDLE_IS_MANAGED(reinterpret_cast<std::uintptr_t>(side.pointer)));
    placed = {runtime::Memory::pin(side.pointer, span)->at(), true, true};
  }
  placed.region.row_pitch = side.row_pitch;
  placed.region.slice_pitch = side.slice_pitch;
  return placed;
}

void copy_on_host(const Side& to, const Side& from, const Extent& extent) {
  for (size_t slice = 0; slice < extent.slices; ++slice) {
    for (size_t row = 0; row < extent.rows; ++row) {
      std::memmove(to.row(slice, row), from.row(slice, row), extent.row_bytes);
    }
  }
}

/// A copy of pageable memory, so that an upload need not hold up its caller.
class Snapshot {
 public:
  /// A host function in a stream may be yet to write the source.
  static bool may_take(const Extent& extent) {
    return !host_steps_are_pending() && size_of(extent) <= most_bytes - bytes_in_use;
  }

  static Region take(const Side& from, const Extent& extent) {
    const auto snapshot = std::make_shared<Snapshot>(size_of(extent));
    const Side packed{snapshot->bytes_.data(), extent.row_bytes, extent.row_bytes * extent.rows};
    copy_on_host(packed, from, extent);
    return {snapshot->pin_->address(), snapshot, packed.row_pitch, packed.slice_pitch};
  }

  explicit Snapshot(size_t bytes) : bytes_(bytes) { bytes_in_use += bytes; }
  ~Snapshot() { bytes_in_use -= bytes_.size(); }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

 private:
  static size_t size_of(const Extent& extent) {
    return extent.row_bytes * extent.rows * extent.slices;
  }

  static constexpr size_t most_bytes = 64 << 20;
  static inline size_t bytes_in_use = 0;

  std::vector<std::byte> bytes_;
  std::shared_ptr<runtime::Memory> pin_ = runtime::Memory::pin(bytes_.data(), bytes_.size());
};

/// What a call that waits for its copy or fill follows, besides the current device's default
/// stream: that of the card which has the memory, or all of the cards' work if two have.
void follow_holders(const Region& to, const Region& from, runtime::WaitList& after) {
  runtime::Device* const first = runtime::Device::holding(to.address);
  runtime::Device* const second = runtime::Device::holding(from.address);
  runtime::WaitList work;
  if (first != nullptr && second != nullptr && first != second) {
    work = Context::unfinished_on(
        runtime::Cards().set(first->index()).set(second->index()).set(current_card().index()));
  } else if (runtime::Device* holder = first != nullptr ? first : second;
             holder != nullptr && holder != &current_card()) {
    work = Context::of(*holder).streams.next_in(nullptr).work_so_far();
  }
  after.insert(after.end(), work.begin(), work.end());
}

void copy(const Side& to, const Side& from, const Extent& extent, cudaMemcpyKind kind, Waits waits,
          cudaStream_t stream = nullptr) {
  Context& context = Context::of(stream);
  require(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (extent.row_bytes == 0 || extent.rows == 0 || extent.slices == 0) return;
  const bool within = kind == cudaMemcpyDeviceToDevice;
  const Placed destination = place(to, extent, within || kind == cudaMemcpyHostToDevice);
  Placed source = place(from, extent, within || kind == cudaMemcpyDeviceToHost);
  Turn turn = context.streams.next_in(stream);
  if (destination.on_host && source.on_host) {
    context.wait({turn.queue.marker(turn.after)});
    return copy_on_host(to, from, extent);
  }
  if (waits == Waits::yes) {
    follow_holders(destination.region, source.region, turn.after);
  } else if (source.pageable && Snapshot::may_take(extent)) {
    source = {Snapshot::take(from, extent), true, false};
  }
  const auto command = turn.queue.copy(destination.region, source.region, extent, turn.after);
  // A program may reuse pageable memory as soon as the call returns, even an asynchronous one.
  if (waits == Waits::yes || destination.pageable || source.pageable)
    return context.wait({command});
  runtime::flush();
}

/// Addresses tell which card has the memory, so the ordinals need only be valid.
cudaMemcpyKind between(int to_device, int from_device) {
  card_of(to_device);
  card_of(from_device);
  return cudaMemcpyDeviceToDevice;
}

cudaMemcpyKind kind_of(const cudaMemcpy3DParms& volume) { return volume.kind; }

cudaMemcpyKind kind_of(const cudaMemcpy3DPeerParms& volume) {
  return between(volume.dstDevice, volume.srcDevice);
}

template <class Volume>
void copy_volume(const Volume* volume, Waits waits, cudaStream_t stream = nullptr) {
  require(volume != nullptr);
  const auto side = [](const cudaPitchedPtr& whole, const cudaPos& corner) {
    Side part{whole.ptr, whole.pitch, whole.pitch * whole.ysize};
    require(part.pointer != nullptr);
    part.pointer = part.row(corner.z, corner.y) + corner.x;
    return part;
  };
  copy(side(volume->dstPtr, volume->dstPos), side(volume->srcPtr, volume->srcPos),
       {volume->extent.width, volume->extent.height, volume->extent.depth}, kind_of(*volume), waits,
       stream);
}

void set(const Side& to, int value, const Extent& extent, Waits waits,
         cudaStream_t stream = nullptr) {
  Context& context = Context::of(stream);
  if (extent.row_bytes == 0 || extent.rows == 0) return;
  const Placed destination = place(to, extent, true);
  Turn turn = context.streams.next_in(stream);
  if (waits == Waits::yes) follow_holders(destination.region, {}, turn.after);
  const auto pattern = static_cast<std::byte>(value);
  Region row = destination.region;
  runtime::CommandPtr last;
  for (size_t done = 0; done < extent.rows; ++done, row = row.after(row.row_pitch)) {
    last = turn.queue.fill(row, extent.row_bytes, {&pattern, 1}, std::exchange(turn.after, {}));
  }
  if (waits == Waits::yes) return context.wait({last});
  runtime::flush();
}

Side in_symbol(const void* symbol, size_t offset, size_t bytes) {
  const Variable variable = find_variable(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return {variable.pointer + offset};
}

}  // namespace
}  // namespace heddle::cuda

using namespace heddle::cuda;

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return call([&] { copy({to}, {from}, {bytes}, kind, Waits::yes); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&] { copy({to}, {from}, {bytes}, kind, Waits::no, stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return call([&] { copy({to, to_pitch}, {from, from_pitch}, {width, height}, kind, Waits::yes); });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return call(
      [&] { copy({to, to_pitch}, {from, from_pitch}, {width, height}, kind, Waits::no, stream); });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return call([&] { copy_volume(copy, Waits::yes); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return call([&] { copy_volume(copy, Waits::no, stream); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  return call([&] { copy({to}, {from}, {bytes}, between(to_device, from_device), Waits::yes); });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return call(
      [&] { copy({to}, {from}, {bytes}, between(to_device, from_device), Waits::no, stream); });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) {
  return call([&] { copy_volume(copy, Waits::yes); });
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
  return call([&] { copy_volume(copy, Waits::no, stream); });
}

cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
  return call([&] { set({to}, byte, {bytes}, Waits::yes); });
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  return call([&] { set({to}, byte, {bytes}, Waits::no, stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  return call([&] { set({to, pitch}, byte, {width, height}, Waits::yes); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
  return call([&] { set({to, pitch}, byte, {width, height}, Waits::no, stream); });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call([&] { give(pointer, find_variable(symbol).pointer); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&] { give(bytes, find_variable(symbol).bytes); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return call([&] { copy(in_symbol(symbol, offset, bytes), {from}, {bytes}, kind, Waits::yes); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return call([&] { copy({to}, in_symbol(symbol, offset, bytes), {bytes}, kind, Waits::yes); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return call(
      [&] { copy(in_symbol(symbol, offset, bytes), {from}, {bytes}, kind, Waits::no, stream); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return call(
      [&] { copy({to}, in_symbol(symbol, offset, bytes), {bytes}, kind, Waits::no, stream); });
}
