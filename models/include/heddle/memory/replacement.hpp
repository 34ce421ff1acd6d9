#pragma once

#include "heddle/support/access.hpp"
#include "heddle/support/policy.hpp"

namespace heddle {

/// Chooses the line that a full set gives up. The cache uses empty ways first, and then lines that
/// were last used with the streaming hint. If the chosen line is still on its way from below, the
/// new one passes by without being kept.
///
/// A plug-in derives from one of the four kinds below. In a TLB, a line is a page.
class Replacement : public Policy {
 public:
  static constexpr unsigned max_ways = 256;
  using Policy::Policy;

  /// The cache is empty, and has this shape from now on.
  virtual void reset(unsigned sets, unsigned ways) = 0;
  virtual void inserted(unsigned set, unsigned way) = 0;
  virtual void reused(unsigned set, unsigned way) = 0;
  virtual unsigned victim(unsigned set) = 0;

 protected:
  /// During the last three calls: the access that the cache is serving.
  const Origin& origin() const { return *origin_; }

 private:
  friend class PageArray;
  friend class TagArray;
  const Origin* origin_ = nullptr;
};

class L1Replacement : public Replacement {
 public:
  static constexpr auto key = "l1.replacement";
  static constexpr auto meaning = "Which line leaves a full set of L1";
  using Replacement::Replacement;
};

class L2Replacement : public Replacement {
 public:
  static constexpr auto key = "l2.replacement";
  static constexpr auto meaning = "Which line leaves a full set of L2";
  using Replacement::Replacement;
};

class TlbReplacement : public Replacement {
 public:
  static constexpr auto key = "tlb.replacement";
  static constexpr auto meaning = "Which page leaves a full set of an SM's TLB";
  using Replacement::Replacement;
};

class SharedTlbReplacement : public Replacement {
 public:
  static constexpr auto key = "shared_tlb.replacement";
  static constexpr auto meaning = "Which entry leaves a full set of the shared TLB or walk cache";
  using Replacement::Replacement;
};

void add_replacement_policies(PolicyRegistry& registry);

}  // namespace heddle
