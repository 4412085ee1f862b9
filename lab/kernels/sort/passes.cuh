// The passes over a whole picture that turn any job into a sort of rows under a mask.
#pragma once

#include "lab/kernels/sort/spans.hpp"
#include "lab/runtime/cuda.cuh"

namespace bmplab::sort {

/// `out` may be `in`.
struct Views {
  ConstView in;
  View out;
  ConstView mask;
};

struct Queue {
  cudaStream_t stream;
  bool early;  ///< As in LaunchShape.
};

/// Writes a gray8 mask of the pixels that are neither masked out nor on an edge. Its rows are aligned, and padded
/// to whole words.
void mask_edges(const Spans& spans, View mask, Queue queue);

/// Copies each line of a picture to a row of `rows`, which is aligned: gray8, bgra8, or for columns bgr8.
void straighten(ConstView picture, const Lines& lines, View rows, Queue queue);

/// The reverse.
void unstraighten(View rows, const Lines& lines, View picture, Queue queue);

/// What those two do for columns, in any format and at any alignment.
void straighten_columns(ConstView picture, View rows, Queue queue);
void unstraighten_columns(ConstView rows, View picture, Queue queue);

/// Straightens columns, and the mask that `mask_edges` would make of them, in one pass.
void straighten_columns_with_edges(const Spans& spans, View rows, View mask_rows, Queue queue);

}  // namespace bmplab::sort
