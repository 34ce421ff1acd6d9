#include <algorithm>
#include <bit>

#include "sw/opencl/buffer.hpp"
#include "sw/opencl/entry.hpp"
#include "sw/opencl/queue.hpp"

namespace heddle::opencl {
namespace {

using runtime::Extent;
using runtime::Region;

/// a * b + c, or CL_INVALID_VALUE where that is too large for a size.
size_t multiply_add(size_t a, size_t b, size_t c) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result),
          CL_INVALID_VALUE);
  return result;
}

Extent extent_of(const size_t* region) {
  require(region != nullptr && region[0] != 0 && region[1] != 0 && region[2] != 0,
          CL_INVALID_VALUE);
  return {region[0], region[1], region[2]};
}

/// One side of a copy, and the span of a buffer that it lies in, if it does.
struct Side {
  Region region;
  Buffer* buffer = nullptr;
  size_t offset = 0;
  size_t span = 0;
};

/// Where a block of rows lies in a buffer, or behind a host pointer.
class Layout {
 public:
  Layout(size_t offset, size_t bytes) : offset_(offset), span_(bytes) {}

  Layout(const size_t* origin, const Extent& extent, size_t row_pitch, size_t slice_pitch)
      : row_pitch_(row_pitch != 0 ? row_pitch : extent.row_bytes) {
    const size_t packed_slice = multiply_add(extent.rows, row_pitch_, 0);
    slice_pitch_ = slice_pitch != 0 ? slice_pitch : packed_slice;
    require(origin != nullptr && row_pitch_ >= extent.row_bytes && slice_pitch_ >= packed_slice,
            CL_INVALID_VALUE);
    offset_ = position(origin[0], origin[1], origin[2]);
    span_ = position(extent.row_bytes, extent.rows - 1, extent.slices - 1);
  }

  Side in(Buffer& buffer, const Queue& queue) const {
    buffer.require_context(queue.context());
    buffer.require_range(offset_, span_);
    require(span_ != 0, CL_INVALID_VALUE);
    return {pitched(buffer.at(queue.device(), offset_)), &buffer, offset_, span_};
  }

  Side behind(const void* host) const {
    require(host != nullptr, CL_INVALID_VALUE);
    return {pitched(runtime::Memory::pin(static_cast<const char*>(host) + offset_, span_)->at())};
  }

 private:
  size_t position(size_t byte, size_t row, size_t slice) const {
    return multiply_add(slice, slice_pitch_, multiply_add(row, row_pitch_, byte));
  }

  Region pitched(Region region) const {
    region.row_pitch = row_pitch_;
    region.slice_pitch = slice_pitch_;
    return region;
  }

  size_t offset_;
  size_t span_;
  size_t row_pitch_ = 0;
  size_t slice_pitch_ = 0;
};

/// The rows of both sides come in rising order, so one merging pass finds any that meet.
bool overlap(const Region& a, const Region& b, const Extent& extent) {
  const auto start = [&](const Region& side, size_t row) {
    return side.address + row / extent.rows * side.slice_pitch + row % extent.rows * side.row_pitch;
  };
  const size_t rows = extent.rows * extent.slices;
  for (size_t in_a = 0, in_b = 0; in_a < rows && in_b < rows;) {
    if (start(a, in_a) + extent.row_bytes <= start(b, in_b)) {
      ++in_a;
    } else if (start(b, in_b) + extent.row_bytes <= start(a, in_a)) {
      ++in_b;
    } else {
      return true;
    }
  }
  return false;
}

void enqueue_copy(Queue& queue, cl_command_type type, const Side& destination, const Side& source,
                  Extent extent, Events events, bool blocking = false) {
  Enqueue enqueue(queue, type, events);
  const size_t bytes = extent.row_bytes * extent.rows * extent.slices;
  if (source.buffer != nullptr && bytes != 0) {
    enqueue.use(*source.buffer, source.offset, source.span, Access::read);
  }
  if (destination.buffer != nullptr && bytes != 0) {
    enqueue.use(*destination.buffer, destination.offset, destination.span,
                bytes == destination.span ? Access::overwrite : Access::modify);
  }
  enqueue.complete(enqueue.lane().copy(destination.region, source.region, extent, enqueue.after()),
                   blocking);
}

void read(Queue& queue, Buffer& buffer, cl_bool blocking, size_t offset, size_t bytes, void* host,
          cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Side source = Layout(offset, bytes).in(buffer, queue);
  buffer.require_host_may_read();
  enqueue_copy(queue, CL_COMMAND_READ_BUFFER, Layout(0, bytes).behind(host), source, {bytes},
               {count, wait_list, event}, blocking);
}

void write(Queue& queue, Buffer& buffer, cl_bool blocking, size_t offset, size_t bytes,
           const void* host, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Side destination = Layout(offset, bytes).in(buffer, queue);
  buffer.require_host_may_write();
  enqueue_copy(queue, CL_COMMAND_WRITE_BUFFER, destination, Layout(0, bytes).behind(host), {bytes},
               {count, wait_list, event}, blocking);
}

template <class Pointer>
void transfer_rectangle(Queue& queue, Buffer& buffer, cl_bool blocking, const size_t* origin,
                        const size_t* host_origin, const size_t* region, size_t row_pitch,
                        size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                        Pointer host, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Extent extent = extent_of(region);
  const Side on_card = Layout(origin, extent, row_pitch, slice_pitch).in(buffer, queue);
  const Side on_host = Layout(host_origin, extent, host_row_pitch, host_slice_pitch).behind(host);
  const Events events{count, wait_list, event};
  if constexpr (std::is_same_v<Pointer, void*>) {
    buffer.require_host_may_read();
    enqueue_copy(queue, CL_COMMAND_READ_BUFFER_RECT, on_host, on_card, extent, events, blocking);
  } else {
    buffer.require_host_may_write();
    enqueue_copy(queue, CL_COMMAND_WRITE_BUFFER_RECT, on_card, on_host, extent, events, blocking);
  }
}

void copy(Queue& queue, Buffer& source, Buffer& destination, size_t source_offset,
          size_t destination_offset, size_t bytes, cl_uint count, const cl_event* wait_list,
          cl_event* event) {
  const Side from = Layout(source_offset, bytes).in(source, queue);
  const Side to = Layout(destination_offset, bytes).in(destination, queue);
  require(!overlap(from.region, to.region, {bytes}), CL_MEM_COPY_OVERLAP);
  enqueue_copy(queue, CL_COMMAND_COPY_BUFFER, to, from, {bytes}, {count, wait_list, event});
}

void copy_rectangle(Queue& queue, Buffer& source, Buffer& destination, const size_t* source_origin,
                    const size_t* destination_origin, const size_t* region, size_t source_row_pitch,
                    size_t source_slice_pitch, size_t destination_row_pitch,
                    size_t destination_slice_pitch, cl_uint count, const cl_event* wait_list,
                    cl_event* event) {
  const Extent extent = extent_of(region);
  const Side from =
      Layout(source_origin, extent, source_row_pitch, source_slice_pitch).in(source, queue);
  const Side to = Layout(destination_origin, extent, destination_row_pitch, destination_slice_pitch)
                      .in(destination, queue);
  require(&source != &destination || from.region.row_pitch == to.region.row_pitch ||
              from.region.slice_pitch == to.region.slice_pitch,
          CL_INVALID_VALUE);
  require(!overlap(from.region, to.region, extent), CL_MEM_COPY_OVERLAP);
  enqueue_copy(queue, CL_COMMAND_COPY_BUFFER_RECT, to, from, extent, {count, wait_list, event});
}

void fill(Queue& queue, Buffer& buffer, const void* pattern, size_t pattern_bytes, size_t offset,
          size_t bytes, cl_uint count, const cl_event* wait_list, cl_event* event) {
  buffer.require_context(queue.context());
  buffer.require_range(offset, bytes);
  require(pattern != nullptr && std::has_single_bit(pattern_bytes) &&
              pattern_bytes <= HEDDLE_MAX_PATTERN_BYTES && offset % pattern_bytes == 0 &&
              bytes % pattern_bytes == 0,
          CL_INVALID_VALUE);
  Enqueue enqueue(queue, CL_COMMAND_FILL_BUFFER, {count, wait_list, event});
  enqueue.use(buffer, offset, bytes, Access::overwrite);
  enqueue.complete(enqueue.lane().fill(buffer.at(queue.device(), offset), bytes,
                                       {static_cast<const std::byte*>(pattern), pattern_bytes},
                                       enqueue.after()));
}

void* map(Queue& queue, Buffer& buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
          size_t bytes, cl_uint count, const cl_event* wait_list, cl_event* event) {
  const Side source = Layout(offset, bytes).in(buffer, queue);
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  require(discards || (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0, CL_INVALID_VALUE);
  if ((flags & CL_MAP_READ) != 0) buffer.require_host_may_read();
  if ((flags & ~cl_map_flags{CL_MAP_READ}) != 0) buffer.require_host_may_write();

  const Extent needed{discards || buffer.lies_in_host_memory() ? 0 : bytes};
  enqueue_copy(queue, CL_COMMAND_MAP_BUFFER, {buffer.mirror_at(offset)}, source, needed,
               {count, wait_list, event}, blocking);
  buffer.mappings().push_back({offset, bytes, flags != CL_MAP_READ});
  return buffer.mirror_pointer(offset);
}

void unmap(Queue& queue, Buffer& buffer, void* pointer, cl_uint count, const cl_event* wait_list,
           cl_event* event) {
  buffer.require_context(queue.context());
  auto& mappings = buffer.mappings();
  const auto mapping = std::ranges::find(mappings, pointer, [&](const Buffer::Mapping& candidate) {
    return static_cast<void*>(buffer.mirror_pointer(candidate.offset));
  });
  require(mapping != mappings.end(), CL_INVALID_VALUE);
  const Extent changed{mapping->writable && !buffer.lies_in_host_memory() ? mapping->bytes : 0};
  enqueue_copy(queue, CL_COMMAND_UNMAP_MEM_OBJECT,
               Layout(mapping->offset, mapping->bytes).in(buffer, queue),
               {buffer.mirror_at(mapping->offset)}, changed, {count, wait_list, event});
  mappings.erase(mapping);
}

void migrate(Queue& queue, cl_uint buffer_count, const cl_mem* buffers,
             cl_mem_migration_flags flags, cl_uint count, const cl_event* wait_list,
             cl_event* event) {
  constexpr cl_mem_migration_flags known =
      CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require(buffer_count != 0 && buffers != nullptr && (flags & ~known) == 0, CL_INVALID_VALUE);
  for (const cl_mem buffer : std::span(buffers, buffer_count)) {
    lookup<Buffer>(buffer).require_context(queue.context());
  }
  Enqueue enqueue(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {count, wait_list, event});
  const bool discards = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0;
  for (const cl_mem handle : std::span(buffers, buffer_count)) {
    auto& buffer = lookup<Buffer>(handle);
    enqueue.use(buffer, 0, buffer.bytes(), discards ? Access::overwrite : Access::read,
                (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0);
  }
  enqueue.complete(enqueue.lane().marker(enqueue.after()));
}

}  // namespace

void add_transfer_calls(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = entry<read>;
  table.clEnqueueWriteBuffer = entry<write>;
  table.clEnqueueReadBufferRect = entry<transfer_rectangle<void*>>;
  table.clEnqueueWriteBufferRect = entry<transfer_rectangle<const void*>>;
  table.clEnqueueCopyBuffer = entry<copy>;
  table.clEnqueueCopyBufferRect = entry<copy_rectangle>;
  table.clEnqueueFillBuffer = entry<fill>;
  table.clEnqueueMapBuffer = entry<map>;
  table.clEnqueueUnmapMemObject = entry<unmap>;
  table.clEnqueueMigrateMemObjects = entry<migrate>;
}

}  // namespace heddle::opencl
