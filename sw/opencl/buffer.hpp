#pragma once

#include <functional>
#include <vector>

#include "sw/opencl/context.hpp"
#include "sw/opencl/residence.hpp"
#include "sw/runtime/memory.hpp"

namespace heddle::opencl {

/// A buffer or sub-buffer. It lies in the VRAM of the cards that use it, or in pinned host memory
/// for CL_MEM_ALLOC_HOST_PTR.
class Buffer : public InContext<cl_mem, CL_INVALID_MEM_OBJECT> {
 public:
  struct Mapping {
    size_t offset;
    size_t bytes;
    bool writable;
  };

  Buffer(Context& context, cl_mem_flags flags, size_t bytes, void* host);
  Buffer(Buffer& parent, cl_mem_flags flags, cl_buffer_region region);
  ~Buffer() override;

  cl_mem_flags flags() const { return flags_; }
  size_t bytes() const { return bytes_; }
  Buffer* parent() const { return parent_.get(); }
  size_t origin() const { return origin_; }
  /// The buffer that has the storage: this one, or its parent.
  Buffer& root() { return parent_ ? *parent_ : *this; }
  bool lies_in_host_memory() const { return (flags_ & CL_MEM_ALLOC_HOST_PTR) != 0; }

  void require_range(size_t offset, size_t bytes) const;
  void require_host_may_read() const;
  void require_host_may_write() const;

  Residence& residence() { return root().residence_; }
  runtime::Region at(const Device& device, size_t offset);
  /// Where a mapping shows the byte at `offset`, as the card and as the host address it.
  runtime::Region mirror_at(size_t offset);
  std::byte* mirror_pointer(size_t offset);

  std::vector<Mapping>& mappings() { return mappings_; }
  void when_destroyed(std::function<void()> callback);

 private:
  const runtime::Memory& mirror();

  cl_mem_flags flags_;
  size_t bytes_;
  std::shared_ptr<Buffer> parent_;
  size_t origin_ = 0;
  Residence residence_{bytes_};
  std::shared_ptr<runtime::Memory> mirror_;
  std::vector<Mapping> mappings_;
  std::vector<std::function<void()>> destructors_;
};

}  // namespace heddle::opencl
