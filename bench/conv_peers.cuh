// The libraries' ways to filter a picture. Each checks its output, and returns microseconds.
#pragma once

#include "bench/bench.cuh"
#include "lab/kernels/conv/plan.hpp"

namespace bmplab::bench {

/// The fastest of NPP's functions for any filter, or for one row or column. NPP has the replicate border alone.
double time_npp(const conv::Filter& filter, ConstView picture);
/// Along the rows, then down the columns.
double time_npp_in_two_passes(const conv::Factors& factors, ConstView picture);
/// NPP's functions for one kind of filter.
double time_npp_gaussian(const conv::Factors& gaussian, ConstView picture);
double time_npp_box(int side, ConstView picture);
double time_npp_sobel(ConstView picture);

/// A transform, a product and the inverse, at the fastest of a few padded sizes. cuFFT gets every advantage: its
/// floats come padded and planar, the filter's spectrum is free, and so is the way back to bytes.
double time_cufft(const conv::Filter& filter, Border border, ConstView picture);

}  // namespace bmplab::bench
