#include "sw/runtime/page_visits.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace heddle::runtime {
namespace {

/// The numbers of the pages that are in the page table. Any that cannot be looked up count too.
std::vector<std::uintptr_t> present_pages(std::span<const std::byte> mapping) {
  constexpr std::uint64_t present = 1ULL << 63;
  const std::size_t page_bytes = sysconf(_SC_PAGESIZE);
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(mapping.data()) / page_bytes;
  std::vector<std::uint64_t> entries((mapping.size() + page_bytes - 1) / page_bytes, present);

  std::ifstream table;
  table.rdbuf()->pubsetbuf(nullptr, 0);  // It can be read only in whole entries.
  table.open("/proc/self/pagemap", std::ios::binary);
  table.seekg(static_cast<std::streamoff>(first * sizeof present));
  table.read(reinterpret_cast<char*>(entries.data()), std::ssize(entries) * sizeof present);

  std::vector<std::uintptr_t> pages;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if ((entries[index] & present) != 0) pages.push_back(first + index);
  }
  return pages;
}

}  // namespace

PageVisits::Visits PageVisits::look_at(std::span<std::byte> mapping) {
  const Clock::time_point now = Clock::now();
  Visits visits;
  if (!watched_.insert(mapping.data()).second) {
    for (const std::uintptr_t page : present_pages(mapping)) {
      const Clock::time_point first = first_visits_.try_emplace(page, now).first->second;
      visits.longest_stay = std::max(visits.longest_stay, now - first);
      ++visits.pages;
    }
  }
  madvise(mapping.data(), mapping.size(), MADV_DONTNEED);
  return visits;
}

}  // namespace heddle::runtime
