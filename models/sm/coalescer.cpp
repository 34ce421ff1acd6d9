#include "models/sm/coalescer.hpp"

#include <algorithm>
#include <bit>

#include "heddle/support/cycle.hpp"

namespace heddle {
namespace {

/// The bits from `first` up to, but without, `end`.
constexpr std::uint64_t bits_between(unsigned first, unsigned end) {
  return first < end ? (std::uint64_t{1} << end) - (std::uint64_t{1} << first) : 0;
}

bool in_whole_blocks(const Access& access) {
  return access.addresses.in_blocks != isa::Addresses::Pattern::scattered &&
         (access.lanes & (access.lanes + 1)) == 0 &&
         std::countr_one(access.lanes) % isa::block_lanes == 0;
}

}  // namespace

std::span<const Coalescer::Line> Coalescer::lines_of(const Access& access) {
  const isa::Addresses& addresses = access.addresses;
  count_ = 0;
  if (addresses.pattern != isa::Addresses::Pattern::scattered) {
    add_range(addresses.lowest, addresses.highest + access.origin.bytes);
    if (access.origin.kind == isa::Kind::store) note_partial_ends(access);
  } else if (access.origin.kind == isa::Kind::load && in_whole_blocks(access)) {
    add_blocks(access);
  } else {
    add_lanes(access);
    if (access.origin.kind == isa::Kind::store) {
      note_bytes(access);
    } else if (access.is_combined) {
      lines_[0].atomic_turns = 1;
    } else if (access.origin.kind != isa::Kind::load) {
      count_turns(access);
    }
  }
  return {lines_.data(), count_};
}

void Coalescer::add_range(std::uint64_t begin, std::uint64_t end) {
  for (std::uint64_t line = begin & -std::uint64_t{line_bytes_}; line < end; line += line_bytes_) {
    const unsigned from = std::max(begin, line) - line;
    const unsigned to = std::min(end, line + line_bytes_) - line;
    Line& entry = lines_[line_for(line)];
    entry.sectors |= bits_between(from / sector_bytes, divide_up(to, sector_bytes));
    entry.whole |= bits_between(divide_up(from, sector_bytes), to / sector_bytes);
  }
}

/// For a load whose blocks of lanes are each uniform or contiguous: joins them into longer runs.
void Coalescer::add_blocks(const Access& access) {
  const unsigned length = access.origin.bytes;
  const auto& of_lane = access.addresses.of_lane;
  std::uint64_t begin = of_lane[0];
  std::uint64_t end = begin;
  for (unsigned lane = 0; lane < isa::max_lanes && (access.lanes >> lane) != 0;
       lane += isa::block_lanes) {
    if (of_lane[lane] < begin || of_lane[lane] > end) {
      add_range(begin, end);
      end = begin = of_lane[lane];
    }
    end = std::max(end, of_lane[lane + isa::block_lanes - 1] + length);
  }
  add_range(begin, end);
}

void Coalescer::add_lanes(const Access& access) {
  const unsigned length = access.origin.bytes;
  const std::uint64_t within_line = line_bytes_ - 1;
  std::uint64_t last_line = ~std::uint64_t{0};
  unsigned place = 0;
  const auto touch = [&](std::uint64_t address) {
    const std::uint64_t line = address & ~within_line;
    if (line != last_line) place = line_for(last_line = line);
    lines_[place].sectors |= 1U << (address & within_line) / sector_bytes;
  };
  for (const unsigned lane : isa::Each{access.lanes}) {
    const std::uint64_t address = access.addresses.of_lane[lane];
    touch(address);
    line_of_lane_[lane] = place;
    if (address % sector_bytes + length > sector_bytes) touch(address + length - 1);
  }
}

inline unsigned Coalescer::line_for(std::uint64_t address) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  for (std::uint8_t bucket = address * golden_ratio >> 56U;; ++bucket) {
    const unsigned place = buckets_[bucket];
    if (place >= count_ || bucket_of_[place] != bucket) {
      buckets_[bucket] = count_;
      bucket_of_[count_] = bucket;
      lines_[count_] = {address, 0, 0, 0};
      return count_++;
    }
    if (lines_[place].address == address) return place;
  }
}

/// For a store to one run of bytes.
void Coalescer::note_partial_ends(const Access& access) {
  const std::uint64_t begin = access.addresses.lowest;
  const std::uint64_t end = access.addresses.highest + access.origin.bytes;
  for (const unsigned place : {0U, count_ - 1}) {
    const Line& line = lines_[place];
    if (line.whole == line.sectors) continue;
    written_[place] = {};
    written_[place].add(std::max(begin, line.address) - line.address,
                        std::min<std::uint64_t>(end - line.address, line_bytes_));
  }
}

void Coalescer::note_bytes(const Access& access) {
  std::fill_n(written_.begin(), count_, ByteMasks{});
  for (const unsigned lane : isa::Each{access.lanes}) {
    const unsigned begin = access.addresses.of_lane[lane] & (line_bytes_ - 1);
    const unsigned place = line_of_lane_[lane];
    lines_[place].whole |=
        written_[place].add(begin, std::min(begin + access.origin.bytes, line_bytes_));
  }
}

void Coalescer::count_turns(const Access& access) {
  constexpr unsigned word_bytes = 4;
  using Words = std::array<std::uint8_t, most_sectors * sector_bytes / word_bytes>;
  std::array<Words, isa::max_lanes> lanes_at;
  std::fill_n(lanes_at.begin(), count_, Words{});
  for (const unsigned lane : isa::Each{access.lanes}) {
    const unsigned word = (access.addresses.of_lane[lane] & (line_bytes_ - 1)) / word_bytes;
    Line& line = lines_[line_of_lane_[lane]];
    line.atomic_turns = std::max(line.atomic_turns, ++lanes_at[line_of_lane_[lane]][word]);
  }
}

}  // namespace heddle
