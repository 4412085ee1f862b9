// Idea: in the Fourier domain a filter costs the same whatever its size. Tiles (fourier.hpp) go through in pairs, as
// real and imaginary parts: along the rows; down the columns, times the filter's spectrum and back; back along the
// rows. The bytes are the reference's: doubles err too little to change a level (fourier_rounding.hpp), or else the few
// sums in doubt are done again (fourier_doubts.cuh), or the weights go in halves so that none is.
// Limit: memory speed, at 16 bytes a point between the three kernels.
#include <bit>

#include "lab/kernels/conv/fourier_doubts.cuh"
#include "lab/kernels/ptx.cuh"

namespace bmplab::conv {
namespace {

constexpr std::size_t kMostScratchPoints = (256 << 20) / sizeof(Complex);

/// Finds all the addresses first, so that all the loads are in flight together.
template <int kStep>
__device__ void load_samples(const TileBatch& batch, int pair, int part, int first, int row, int (&samples)[kPoints]) {
  const ConstView& in = batch.in;
  const Ribbon& ribbon = batch.ribbon;
  const int bytes = in.pixel_bytes();
  const std::uint8_t* sources[kPoints] = {};
  batch.for_each_panel(pair, part, kPoints * kStep, [&](int left, int top, int channel) {
    const int y = border_index(top + row - ribbon.filter.y / 2, in.height, batch.border);
    if (y < 0) return;
    const std::uint8_t* const line = in.row(y) + channel;
    const int x0 = left - ribbon.filter.x / 2;
    if (x0 >= 0 && x0 + kPoints * kStep <= in.width) {
#pragma unroll
      for (int i = 0; i < kPoints; ++i) sources[i] = line + (x0 + first + i * kStep) * bytes;
      return;
    }
#pragma unroll
    for (int i = 0; i < kPoints; ++i) {
      if (unsigned(left + first + i * kStep) >= unsigned(ribbon.panel_width)) continue;
      const int x = border_index(x0 + first + i * kStep, in.width, batch.border);
      if (x >= 0) sources[i] = line + x * bytes;
    }
  });
#pragma unroll
  for (int i = 0; i < kPoints; ++i) samples[i] = sources[i] != nullptr ? *sources[i] : 0;
}

/// That leaves each thread 128 registers, half of them for its points.
constexpr int blocks_an_sm(int length) { return 512 / threads_a_block(length); }

/// Given `weights`, it transforms those in place of the picture.
template <int kLength>
__global__ void __launch_bounds__(threads_a_block(kLength), blocks_an_sm(kLength))
    conv_fourier_rows(const __grid_constant__ TileBatch batch, const int* weights) {
  using Transform = LineTransform<kLength>;
  extern __shared__ Complex lines[];
  const Seat seat = Transform::along();
  const Transform transform(lines, batch.roots, seat);
  const int top = blockIdx.x * Transform::kLines, pair = blockIdx.y, row = top + seat.line;
  ptx::await_previous_kernel();
  int samples[2][kPoints];
  if (weights == nullptr) {
#pragma unroll
    for (int part = 0; part < 2; ++part)
      load_samples<Transform::kStep>(batch, pair, part, seat.first, row, samples[part]);
  } else {
    const Block filter = batch.ribbon.filter;
#pragma unroll
    for (int i = 0; i < kPoints; ++i) {
      const int x = seat.first + i * Transform::kStep;
      const int weight = x < filter.x && row < filter.y ? weights[row * filter.x + x] : 0;
      samples[0][i] = kMidGray + (batch.ribbon.halves ? high_half(weight) : weight);
      samples[1][i] = kMidGray - (batch.ribbon.halves ? low_half(weight) : 0);  // The conjugate is taken later.
    }
  }
  Points points;
#pragma unroll
  for (int i = 0; i < kPoints; ++i) points[i] = {double(samples[0][i] - kMidGray), double(samples[1][i] - kMidGray)};
  transform.forward(points);
  Complex* const spectrum = batch.point(pair, Transform::across().first, top + Transform::across().line);
#pragma unroll
  for (int i = 0; i < kPoints; ++i) spectrum[i * Transform::kStep * batch.ribbon.rows] = points[i];
}

/// Given a `scale`, it writes the filter's spectrum in place of applying it: the conjugate, which correlates.
template <int kLength>
__global__ void __launch_bounds__(threads_a_block(kLength), blocks_an_sm(kLength))
    conv_fourier_columns(const __grid_constant__ TileBatch batch, Complex* filter, double scale) {
  using Transform = LineTransform<kLength>;
  constexpr int kThreads = threads_a_block(kLength);
  extern __shared__ Complex lines[];
  const Seat seat = Transform::across();
  const Transform transform(lines, batch.roots, seat);
  Complex* const column = batch.point(blockIdx.x, blockIdx.y * Transform::kLines, 0) + threadIdx.x;
  Complex* const factors = filter + blockIdx.y * kPoints * kThreads + threadIdx.x;
  ptx::await_previous_kernel();
  Points points;
#pragma unroll
  for (int i = 0; i < kPoints; ++i) {
    points[i] = seat.first + i * Transform::kStep < batch.ribbon.rows ? column[i * kThreads] : Complex{};
  }
  transform.forward(points);
  if (scale != 0) {
#pragma unroll
    for (int i = 0; i < kPoints; ++i) factors[i * kThreads] = {scale * points[i].re, -scale * points[i].im};
    return;
  }
#pragma unroll
  for (int i = 0; i < kPoints; ++i) points[i] = points[i] * factors[i * kThreads];
  transform.inverse(points);
#pragma unroll
  for (int i = 0; i < kPoints; ++i) {
    if (seat.first + i * Transform::kStep < batch.ribbon.band_height) column[i * kThreads] = points[i];
  }
}

/// The code for doubts costs 2 us even where it does not run, so each way to round has its own kernel.
enum class Sums { sure, in_doubt, in_halves };

/// The last colour of a pixel takes its alpha along.
template <int kLength, Sums kSums>
__global__ void __launch_bounds__(threads_a_block(kLength), blocks_an_sm(kLength))
    conv_fourier_rows_back(const __grid_constant__ TileBatch batch, Rounding rounding, IntegerFilter exact) {
  using Transform = LineTransform<kLength>;
  extern __shared__ Complex lines[];
  const Ribbon& ribbon = batch.ribbon;
  const Seat seat = Transform::along();
  const Transform transform(lines, batch.roots, seat);
  const int top = blockIdx.x * Transform::kLines, pair = blockIdx.y, row = top + seat.line;
  const Complex* const spectrum = batch.point(pair, Transform::across().first, top + Transform::across().line);
  ptx::await_previous_kernel();
  Points points;
#pragma unroll
  for (int i = 0; i < kPoints; ++i) points[i] = spectrum[i * Transform::kStep * ribbon.rows];
  transform.inverse(points);
  const int bytes = batch.out.pixel_bytes();
  unsigned doubts = 0;
#pragma unroll
  for (int part = 0; part < (kSums == Sums::in_halves ? 1 : 2); ++part) {
    if (row >= ribbon.band_height) break;
    int levels[kPoints];
#pragma unroll
    for (int i = 0; i < kPoints; ++i) {
      if constexpr (kSums == Sums::in_halves) {
        levels[i] = exact.level(__double2ll_rn(points[i].re) * (1 << kHalfBits) + __double2ll_rn(points[i].im));
      } else {
        const long long split = __double_as_longlong((part == 0 ? points[i].re : points[i].im) + rounding.offset);
        levels[i] = min(max(int(split >> kFractionBits), kLevelZero), kLevelZero + 255) - kLevelZero;
        if (unsigned(split) < rounding.doubt) doubts |= 1U << (part * kPoints + i);
      }
    }
    batch.for_each_panel(pair, part, ribbon.step, [&](int left, int y, int channel) {
      if (y + row >= batch.out.height) return;
      const unsigned end = batch.end_of_outputs(left);
      const auto for_each_output = [&](auto visit) {
#pragma unroll
        for (int i = 0, x = left + seat.first; i < kPoints; ++i, x += Transform::kStep) {
          if (unsigned(x) < end) visit(i, x * bytes + channel);
        }
      };
      std::uint8_t* const line = batch.out.row(y + row);
      for_each_output([&](int i, int at) { line[at] = levels[i]; });
      if (bytes != 4 || channel != 2) return;
      for_each_output([&](int i, int at) { levels[i] = batch.in.row(y + row)[at + 1]; });
      for_each_output([&](int i, int at) { line[at + 1] = levels[i]; });
    });
  }
  if constexpr (kSums == Sums::in_doubt) settle_doubts<Transform::kStep>(batch, exact, pair, top, doubts);
}

std::size_t shared_bytes_for(int length) { return sizeof(Complex) * lines_a_block(length) * line_pitch(length); }

/// The three kernels for one length of line.
struct Passes {
  int length;
  decltype(&conv_fourier_rows<kShortestLine>) rows;
  decltype(&conv_fourier_columns<kShortestLine>) columns;
  decltype(&conv_fourier_rows_back<kShortestLine, Sums::sure>) rows_back;

  template <int kLength = kShortestLine>
  static Passes of(int length, Sums sums = Sums::sure) {
    if constexpr (kLength < kLongestLine) {
      if (length != kLength) return of<2 * kLength>(length, sums);
    }
    return {kLength, conv_fourier_rows<kLength>, conv_fourier_columns<kLength>,
            sums == Sums::sure       ? conv_fourier_rows_back<kLength, Sums::sure>
            : sums == Sums::in_doubt ? conv_fourier_rows_back<kLength, Sums::in_doubt>
                                     : conv_fourier_rows_back<kLength, Sums::in_halves>};
  }

  LaunchShape shape(int grid_x, int grid_y, cudaStream_t stream = nullptr, bool early = false) const {
    return {dim3(grid_x, grid_y), {threads_a_block(length)}, stream, shared_bytes_for(length), early};
  }
};

}  // namespace

std::optional<FourierChoice> choose_fourier_tile(const Plan& plan, Shape picture) {
  FourierDevice device{device_attribute(cudaDevAttrMultiProcessorCount),
                       device_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio), kLongestLine};
  const std::size_t room = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  while (shared_bytes_for(device.longest_line) > room) device.longest_line /= 2;
  return choose_fourier_tile(plan, picture, device);
}

Kernel fourier(const Plan& plan, Shape picture, const FourierChoice& choice) {
  const Block tile = choice.tile;
  const Pass& pass = plan.passes.front();
  const bool halves = !choice.rounding;
  const Rounding rounding = choice.rounding.value_or(Rounding{});
  const Passes across = Passes::of(tile.x, halves                ? Sums::in_halves
                                           : rounding.doubt != 0 ? Sums::in_doubt
                                                                 : Sums::sure),
               down = Passes::of(tile.y);
  allow_all_shared_memory(across.rows), allow_all_shared_memory(down.columns),
      allow_all_shared_memory(across.rows_back);
  const int row_lines = lines_a_block(tile.x), column_lines = lines_a_block(tile.y);
  const bool early = can_start_early(across.rows);

  // A lower frame may have taller bands, so there is always room for one whole tile.
  const Ribbon largest({pass.width, pass.height}, tile, picture, plan.border, halves);
  const auto scratch = share_buffer<Complex>(
      std::clamp<std::size_t>(largest.pairs * largest.points_a_pair(), tile.threads(), kMostScratchPoints));
  const auto roots = share_buffer<Complex>(first_roots());
  const auto spectrum = share_buffer<Complex>(std::size_t(tile.threads()));
  TileBatch common{largest, plan.border, roots->data(), scratch->data(), std::countr_zero(unsigned(column_lines))};

  const auto weights = share_buffer<int>(pass.weights);
  common.ribbon.rows = round_up(pass.height, row_lines);
  launch(across.rows, across.shape(common.ribbon.rows / row_lines, 1), common, weights->data());
  launch(down.columns, down.shape(1, tile.x / column_lines), common, spectrum->data(),
         std::ldexp(1.0 / tile.threads(), halves ? 0 : -pass.shift));
  BMPLAB_CUDA(cudaStreamSynchronize(nullptr));

  const IntegerFilter exact{weights->data(), halves ? offset_for_halves(pass) : pass.offset, pass.shift};
  return {{threads_a_block(tile.x)}, [=, keep = std::pair(roots, weights)](const Frame& frame, cudaStream_t stream) {
            const Ribbon ribbon(largest.filter, tile, frame.in, common.border, halves);
            TileBatch batch = common;
            batch.ribbon = ribbon, batch.in = frame.in, batch.out = frame.out;
            const int most = static_cast<int>(scratch->size() / ribbon.points_a_pair());
            for (int left = ceil_div(ribbon.pairs, most); left > 0; --left) {
              const int pairs = (ribbon.pairs - batch.first_pair) / left;
              launch(across.rows, across.shape(ribbon.rows / row_lines, pairs, stream, early), batch, nullptr);
              launch(down.columns, down.shape(pairs, tile.x / column_lines, stream, early), batch, spectrum->data(),
                     0.0);
              launch(across.rows_back, across.shape(ceil_div(ribbon.band_height, row_lines), pairs, stream, early),
                     batch, rounding, exact);
              batch.first_pair += pairs;
            }
          }};
}

}  // namespace bmplab::conv
