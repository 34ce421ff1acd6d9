#pragma once

#include <tlm>

namespace heddle {

/// The base of a TLM extension that is plain data.
template <class Self>
struct Extension : tlm::tlm_extension<Self> {
  tlm::tlm_extension_base* clone() const override {
    return new Self(static_cast<const Self&>(*this));
  }
  void copy_from(const tlm::tlm_extension_base& other) override {
    static_cast<Self&>(*this) = static_cast<const Self&>(other);
  }

 private:
  friend Self;
  Extension() = default;
};

}  // namespace heddle
