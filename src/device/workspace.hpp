#pragma once

#include <stdexcept>
#include <utility>

#include "device/queue.hpp"
#include "device/workspace_plan.hpp"

namespace tonewise::device {

/// The one device allocation behind a plan. A buffer holds rubbish whenever one of its stages begins.
class Workspace {
 public:
  Workspace(WorkspacePlan plan, Queue& queue) : plan_(std::move(plan)), block_(queue.allocate(plan_.bytes())) {}

  template <class T>
  Array<T> operator[](Buffer<T> const& buffer) const {
    return shaped<Array<T>>(buffer, buffer.count);
  }

  /// The buffer as a View of any type and shape that fits in it.
  template <class View, class T, class... Extents>
  View shaped(Buffer<T> const& buffer, Extents... extents) const {
    using Value = typename View::value_type;
    View view(reinterpret_cast<Value*>(block_.get() + plan_.offset(buffer.id)), extents...);
    if (view.span() * sizeof(Value) > buffer.count * sizeof(T)) {
      throw std::logic_error("a View is larger than its workspace buffer");
    }
    return view;
  }

 private:
  WorkspacePlan plan_;
  std::shared_ptr<unsigned char> block_;
};

}  // namespace tonewise::device
