#include "lab/grader/judge/diagnosis.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <csignal>
#include <cstring>
#include <format>

#include "lab/bmp/compare.hpp"
#include "lab/grader/run/calls.hpp"
#include "lab/grader/text.hpp"

namespace bmplab::grader {
namespace {

constexpr const char* kChannelNames[] = {"blue", "green", "red", "fourth"};

/// The output's buffer as `solve` found it.
Image before_call(const Exercise& exercise, const Case& job) {
  if (exercise.in_place) return Image::copy_of(job.in.view());
  Image poisoned(job.expected.shape());
  std::memset(poisoned.view().data, poison_for(poisoned.shape().format), poisoned.shape().bytes());
  return poisoned;
}

template <class Rule>
bool all_where(const Faults& faults, Rule rule) {
  return std::ranges::all_of(faults.pixels, [&](Point point) { return rule(point.x, point.y); });
}

/// Whether only the blocks that hang over the picture's edge are wrong, for a usual 2D or 1D block.
bool in_partial_blocks(const Faults& faults, Shape shape) {
  for (int side = 4; side <= 1024; side *= 2) {
    const int whole_x = shape.width / side * side, whole_y = shape.height / side * side;
    const std::int64_t whole = shape.pixels() / side * side;
    if (side <= 64 && whole_x > 0 && whole_y > 0 &&
        all_where(faults, [&](int x, int y) { return x >= whole_x || y >= whole_y; })) {
      return true;
    }
    if (whole > 0 && all_where(faults, [&](int x, int y) { return y * shape.width + x >= whole; })) return true;
  }
  return false;
}

/// "32x8" when the faults lie along the seams of such tiles, and those are a small part of the picture.
std::string seam_tile(const Faults& faults, Shape shape, int reach) {
  if (std::min(shape.width, shape.height) < 16) return {};  // In so few rows or columns, a fit would be chance.
  std::string best;
  double least_share = 0.6;
  for (int across = 6; across <= 64; ++across) {
    for (int down = 4; down <= 32; ++down) {
      const auto near = [reach](int place, int tile) { return place % tile < reach || place % tile >= tile - reach; };
      const double share = 1 - std::max(0., 1 - 2. * reach / across) * std::max(0., 1 - 2. * reach / down);
      if (share < least_share && across < shape.width && down < shape.height &&
          all_where(faults, [&](int x, int y) { return near(x, across) || near(y, down); })) {
        least_share = share, best = std::to_string(across) + "x" + std::to_string(down);
      }
    }
  }
  return best;
}

std::string cause_from_places(const Evidence& evidence, const Faults& faults) {
  const Shape shape = evidence.actual;
  const int reach = evidence.job.plan->reach().rows;
  const auto near_border = [&](int x, int y) {
    return std::min({x, y, shape.width - 1 - x, shape.height - 1 - y}) < reach;
  };
  const bool partial = in_partial_blocks(faults, shape);
  if (partial && faults.unwritten) {
    return "Only the last partial block is missing. Round the grid up, as (n + block - 1) / block, or handle the "
           "pixels that are left over.";
  }
  if (std::min(shape.width, shape.height) > 4 * reach && all_where(faults, near_border)) {
    return faults.unwritten ? "The border pixels are never written. They need a result too, with zeros for the "
                              "neighbours that lie outside."
                            : "Only the borders are wrong. A neighbour outside the picture counts as zero: test its "
                              "column and its row, each against both ends.";
  }
  if (partial) {
    return "Only the last partial block is wrong. Threads past the edge must still help to load the tile and reach "
           "every barrier, and must write nothing.";
  }
  if (faults.unwritten) {
    return "Part of the output is never written, so the grid does not cover the picture. Look for width and height "
           "swapped, or a grid that is of fixed size, or was worked out for another block.";
  }
  if (const std::string tile = seam_tile(faults, shape, reach); reach > 0 && !tile.empty()) {
    return "Only the seams between tiles are wrong (they fit " + tile +
           " tiles). The halo is missing, misplaced or read before a __syncthreads(); mind its corners.";
  }
  if (shape.height > 2 && shape.width > 8 && faults.pixels[0].y == 1 &&
      2 * std::ssize(faults.pixels) > shape.pixels()) {
    return "Only the first row is right, so rows are found in the wrong place. Row y starts y * width pixels in, with "
           "no padding.";
  }
  return {};
}

std::string cause_from_values(const Evidence& evidence, const Faults& faults) {
  const Format format = evidence.actual.format;
  if (faults.any_nan) {
    return "The output holds NaN. It starts as NaN, so assign to it, do not add to it; or look for a division by zero.";
  }
  if (faults.planes == ((1U << evidence.actual.planes) - 2)) {
    return "Only the first plane is right. Plane l starts l * width * height floats in, and has its own parameters.";
  }
  if (format == Format::bgr8 && std::has_single_bit(faults.channels)) {
    return std::string("Only the ") + kChannelNames[std::countr_zero(faults.channels)] + " channel is wrong.";
  }
  if (format != Format::bgra8 && faults.largest <= (format == Format::float32 ? 0.003 : 12)) {
    return "Every error is small. Look for rounded weights, or a sum that is cut to an integer before its last term.";
  }
  return {};
}

}  // namespace

Faults find_faults(const Exercise& exercise, const Evidence& evidence) {
  const ConstView expected = evidence.job.expected.view(), actual = evidence.actual;
  const Image before = before_call(exercise, evidence.job);
  Faults faults;
  for (int y = 0; y < actual.height; ++y) {
    for (int x = 0; x < actual.width; ++x) {
      bool wrong = false;
      for (int plane = 0; plane < actual.planes; ++plane) {
        for (int channel = 0; channel < channel_count(actual.format); ++channel) {
          const double want = sample(expected, x, y, channel, plane), got = sample(actual, x, y, channel, plane);
          if (std::abs(got - want) <= evidence.tolerance) continue;
          wrong = true;
          faults.unwritten &= std::memcmp(actual.plane(plane).pixel(x, y), before.view().plane(plane).pixel(x, y),
                                          actual.pixel_bytes()) == 0;
          faults.at_limits &= want == 0 || want == 255;
          faults.any_nan |= std::isnan(got);
          faults.largest = std::max(faults.largest, std::abs(got - want));
          faults.channels |= 1U << channel, faults.planes |= 1U << plane;
        }
      }
      if (wrong) faults.pixels.push_back({x, y});
    }
  }
  return faults;
}

std::string describe_faults(const Evidence& evidence, const Faults& faults) {
  const ConstView expected = evidence.job.expected.view(), actual = evidence.actual;
  const Difference first = compare(expected, actual, evidence.tolerance);
  const auto value = [&](ConstView picture) {
    if (picture.format != Format::bgra8)
      return number(sample(picture, first.x, first.y, first.channel, first.plane), 5);
    std::uint32_t packed = 0;
    std::memcpy(&packed, picture.pixel(first.x, first.y), sizeof(packed));
    return std::format("0x{:06X}", packed);
  };
  std::string place = std::format("x={}, y={}", first.x, first.y);
  if (actual.planes > 1) place += std::format(", plane {}", first.plane);
  if (actual.format == Format::bgr8) place += std::format(", {}", kChannelNames[first.channel]);
  return std::format("{} of {} pixels wrong; the first is {}: expected {}, got {}", faults.pixels.size(),
                     actual.pixels(), place, value(expected), value(actual));
}

std::string cause_of_wrong_answer(const Exercise& exercise, const Evidence& evidence) {
  const ConstView actual = evidence.actual;
  if (std::memcmp(actual.data, before_call(exercise, evidence.job).view().data, actual.bytes()) == 0) {
    return std::string("Nothing was written to the output") +
           (actual.format == Format::float32 ? ", or results were added to the NaN that it starts with" : "") +
           ". Launch a kernel from solve(), and have it store each result through the pointer that solve() was given, "
           "which is already device memory.";
  }
  if (actual.pixels() < 64) return {};  // Too few pixels to show a pattern.
  if (actual.pixels() > 1 << 20) {
    return "At this size, look for an index that overflows, a grid of fixed size, a race, or something that is kept "
           "from the call before.";
  }
  const Faults faults = find_faults(exercise, evidence);
  if (std::string cause = exercise.diagnose(evidence); !cause.empty()) return cause;
  if (actual.format == Format::bgr8 &&
      evidence.matches(with_red_and_blue_swapped(evidence.job.expected.view()).view())) {
    return "Red and blue are swapped in the output. A pixel's bytes are blue, green, red.";
  }
  if (faults.at_limits && !faults.unwritten && (actual.format == Format::gray8 || actual.format == Format::bgr8)) {
    return "Results below 0 or above 255 wrap around. Clamp to 0..255 before converting to 8 bits.";
  }
  const bool whole_planes = actual.planes > 1 && (faults.planes & 1) == 0;
  const bool all_nan = faults.any_nan && std::ssize(faults.pixels) == actual.pixels();
  const std::string cause = whole_planes || all_nan ? "" : cause_from_places(evidence, faults);
  return cause.empty() ? cause_from_values(evidence, faults) : cause;
}

std::string cause_of_failure(const std::string& failure, const Ending& ending) {
  const char* const kDeviceOnly = "The pictures are device memory, which only kernels may read and write.";
  const std::pair<const char*, const char*> kKnown[] = {
      {"cudaMemcpy: invalid",
       "The picture's memory is gone. It is the grader's: call neither cudaFree on it nor "
       "cudaDeviceReset."},
      {"invalid",
       "A launch or a CUDA call was refused. A block holds 1 to 1,024 threads and 48 KB of shared memory, a "
       "grid needs at least one block each way, and a copy's size and direction must fit its pointers."},
      {"illegal",
       "A kernel used an address outside device memory. Check the indices, and that no host pointer (such "
       "as the array of parameters) reaches a kernel."},
      {"host code", kDeviceOnly},
      {"misaligned", "A wide load or store is not aligned to its size. A row need not start on such a boundary."},
  };
  for (const auto& [words, cause] : kKnown) {
    if (failure.contains(words)) return cause;
  }
  switch (ending.why) {
    case Ending::exited: return ending.code == 0 && failure.starts_with("met") ? "" : "solve() must return, not exit.";
    case Ending::signalled:
      if (ending.code == SIGFPE) return "An integer is divided by zero; think of the smallest pictures.";
      if (ending.code == SIGABRT) return "An assert failed, an exception was not caught, or host memory was overrun.";
      return std::string("An invalid address was used. ") + kDeviceOnly;
    case Ending::time: return "A loop never ends, or the work is far more than the job needs.";
    case Ending::memory: return "Memory is allocated far beyond what the job needs, or in a loop that never frees it.";
    case Ending::output: return "A printf is left in, and every thread runs it.";
    default: return {};
  }
}

}  // namespace bmplab::grader
