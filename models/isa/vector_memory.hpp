// Addresses, loads and stores for a full warp of the usual size; any other goes to the scalar code.
// Included once for each Highway target.

namespace heddle::isa::HWY_NAMESPACE {

using Pattern = Addresses::Pattern;

HWY_INLINE bool is_zero(Vector value) { return hn::AllTrue(tag, value == splat(0)); }

/// Compares the halves of the addresses apart, which AVX2 does quickly. That gives the bounds
/// unless the upper halves differ.
HWY_NOINLINE inline void bound_scattered(const Instruction& instruction, const Lanes& lanes,
                                         Addresses& addresses) {
  const std::uint64_t* all = addresses.of_lane.data();
  const Vector upper = splat(all[0] >> 32 << 32);
  auto lowest = splat<std::uint32_t>(~0U), highest = splat<std::uint32_t>(0);
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < usual_lanes; lane += vector_lanes) {
    const auto halves = as<std::uint32_t>(fetch(all, lane) ^ upper);
    lowest = hn::Min(lowest, halves);
    highest = hn::Max(highest, halves);
  }
  if (!is_zero(hn::ShiftRight<32>(bits_of(highest)))) {
    return scalar_addresses(instruction, lanes, addresses);
  }
  const hn::Repartition<std::uint32_t, Tag> words;
  addresses.lowest = hn::GetLane(upper) | hn::GetLane(hn::MinOfLanes(words, hn::DupEven(lowest)));
  addresses.highest = hn::GetLane(upper) | hn::GetLane(hn::MaxOfLanes(words, highest));
  addresses.pattern = addresses.in_blocks = Pattern::scattered;
}

/// Finds the bounds and the whole warp's pattern from the first lane of each block, given the
/// `step` between lanes inside the blocks. Returns false if a block wraps round the address space.
template <std::uint64_t step>
HWY_INLINE bool join_blocks(Addresses& addresses, const std::uint64_t* base, std::uint64_t offset) {
  const std::uint64_t first = base[0] + offset;
  std::uint64_t lowest = first, highest = first, strays = 0;
#pragma GCC unroll 4
  for (std::size_t lane = block_lanes; lane < usual_lanes; lane += block_lanes) {
    const std::uint64_t address = base[lane] + offset;
    lowest = std::min(lowest, address);
    highest = std::max(highest, address);
    strays |= address ^ (first + lane * step);
  }
  constexpr Pattern in_blocks = step == 0 ? Pattern::uniform : Pattern::contiguous;
  addresses.lowest = lowest;
  addresses.highest = highest + (block_lanes - 1) * step;
  addresses.in_blocks = in_blocks;
  addresses.pattern = (strays | (lowest ^ first)) == 0 ? in_blocks : Pattern::scattered;
  return addresses.highest >= highest;
}

template <unsigned bytes>
void vector_addresses(const Instruction& instruction, const Lanes& lanes, Addresses& addresses) {
  if (!is_usual(lanes)) return scalar_addresses(instruction, lanes, addresses);
  const std::uint64_t* base = usual_row(lanes, instruction.row1);
  const std::uint64_t offset = instruction.immediate;

  // The first two lanes say which pattern is worth testing for.
  alignas(row_alignment) static constexpr std::uint64_t steps[2][block_lanes] = {
      {}, {0, bytes, 2 * bytes, 3 * bytes, 4 * bytes, 5 * bytes, 6 * bytes, 7 * bytes}};
  const bool rises = base[0] != base[1];
  const std::uint64_t* expected = steps[rises ? 1 : 0];
  Vector strays = splat(0);
#pragma GCC unroll 4
  for (std::size_t block = 0; block < usual_lanes; block += block_lanes) {
    const Vector first = splat(base[block]);
#pragma GCC unroll 2
    for (std::size_t lane = 0; lane < block_lanes; lane += vector_lanes) {
      const Vector values = fetch(base, block + lane);
      strays = strays | ((values - first) ^ fetch(expected, lane));
      hn::Store(values + splat(offset), tag, &addresses.of_lane[block + lane]);
    }
  }
  const bool joined = is_zero(strays) && (rises ? join_blocks<bytes>(addresses, base, offset)
                                                : join_blocks<0>(addresses, base, offset));
  if (!joined) bound_scattered(instruction, lanes, addresses);
}

template <typename T>
struct VectorAccess {
  using Narrow = hn::Rebind<T, Tag>;
  using Bytes = hn::Repartition<std::uint8_t, Narrow>;

  static HWY_INLINE Vector load_vector(const std::byte* bytes) {
    const auto narrow = as<T>(hn::LoadU(Bytes(), reinterpret_cast<const std::uint8_t*>(bytes)));
    if constexpr (sizeof(T) == 8) {
      return narrow;
    } else if constexpr (sizeof(T) == 4) {
      return bits_of(hn::PromoteTo(hn::Rebind<hwy::MakeWide<T>, Tag>(), narrow));
    } else {
      const auto words = hn::PromoteTo(hn::Rebind<std::int32_t, Tag>(), narrow);
      return bits_of(hn::PromoteTo(hn::RebindToSigned<Tag>(), words));
    }
  }

  static HWY_INLINE void store_vector(std::byte* bytes, Vector values) {
    auto* destination = reinterpret_cast<std::uint8_t*>(bytes);
    if constexpr (sizeof(T) == 8) {
      hn::StoreU(as<std::uint8_t>(values), Bytes(), destination);
    } else {
      const auto narrow = hn::TruncateTo(hn::RebindToUnsigned<Narrow>(), values);
      hn::StoreU(as<std::uint8_t>(narrow), Bytes(), destination);
    }
  }

  template <Pattern pattern>
  static HWY_INLINE void load_blocks(std::uint64_t* result, const std::uint64_t* addresses,
                                     Window window) {
#pragma GCC unroll 4
    for (std::size_t block = 0; block < usual_lanes; block += block_lanes) {
      const std::byte* first = window.at(addresses[block]);
      const Vector same = splat(read_as<T>(first));
#pragma GCC unroll 2
      for (std::size_t lane = 0; lane < block_lanes; lane += vector_lanes) {
        hn::Store(pattern == Pattern::uniform ? same : load_vector(first + lane * sizeof(T)), tag,
                  result + block + lane);
      }
    }
  }

  static void load(const Instruction& instruction, const Lanes& lanes, const Addresses& addresses,
                   Window window) {
    if (!is_usual(lanes)) return ScalarAccess<T>::load(instruction, lanes, addresses, window);
    std::uint64_t* result = usual_row(lanes, instruction.rd);
    const std::uint64_t* from = addresses.of_lane.data();
    if (addresses.in_blocks == Pattern::contiguous) {
      load_blocks<Pattern::contiguous>(result, from, window);
    } else if (addresses.in_blocks == Pattern::uniform) {
      load_blocks<Pattern::uniform>(result, from, window);
    } else {
      // Plain loads, because gather instructions are slower on many hosts.
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < usual_lanes; ++lane) {
        result[lane] = read_as<T>(window.at(from[lane]));
      }
    }
  }

  static void store(const Instruction& instruction, const Lanes& lanes, const Addresses& addresses,
                    Window window) {
    if (!is_usual(lanes) || addresses.in_blocks != Pattern::contiguous) {
      return ScalarAccess<T>::store(instruction, lanes, addresses, window);
    }
    const std::uint64_t* values = usual_row(lanes, instruction.row2);
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < usual_lanes; lane += vector_lanes) {
      store_vector(window.at(addresses.of_lane[lane]), fetch(values, lane));
    }
  }

  static constexpr AccessFunctions functions{vector_addresses<sizeof(T)>, load, store};
};

template <typename T>
using VectorElements = ElementsAccess<VectorAccess<T>, sizeof(T), vector_addresses<2 * sizeof(T)>,
                                      vector_addresses<4 * sizeof(T)>>;

inline const AccessFunctions* choose_access(const Instruction& instruction) {
  if (instruction.elements > 1) return access_of_type<VectorElements>(instruction);
  return access_of_type<VectorAccess>(instruction);
}

}  // namespace heddle::isa::HWY_NAMESPACE
