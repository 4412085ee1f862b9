// Idea: one kernel (sort_lines.cuh) reads a line, finds its spans, sorts them in registers and writes it, and skips
// every merge that no span needs. Short columns go through it in strips (strip.cuh). Other lines that are not rows are
// straightened first (passes.cuh), and lines too long for a block are sorted in pieces (pieces.cuh).
// Limit: instruction issue, most of it for the networks' minima and maxima.
#include "lab/kernels/sort/plan.hpp"
#include "lab/kernels/sort/sort_lines.cuh"
#include "lab/kernels/sort/strip.cuh"

namespace bmplab::sort {
namespace {

/// The kernel is quicker with 80 registers a thread, which only blocks of up to 768 can have.
constexpr int kMaxThreads = 1024, kQuickThreads = 768;

constexpr std::size_t shared_bytes_for(int threads) { return sizeof(Pixel) * threads * kPitch; }

/// The largest block whose pixels fit in this device's shared memory.
int most_threads() {
  allow_all_shared_memory(sort_lines<kQuickThreads, Row>), allow_all_shared_memory(sort_lines<kQuickThreads, Strip>);
  allow_all_shared_memory(sort_lines<kMaxThreads, RowPiece>);
  const std::size_t room = allow_all_shared_memory(sort_lines<kMaxThreads, Row>);
  return std::min<int>(room / shared_bytes_for(kWarpSize) * kWarpSize, kMaxThreads);
}

constexpr int strip_threads(const Lines& lines) { return ceil_div(lines.length, Strip::kRowsAWarp) * kWarpSize; }

/// Strips beat two transposes where an SM holds two of them.
bool suits_strips(const Lines& lines, int most_threads) {
  return lines.is_columns() && strip_threads(lines) <= std::min(most_threads, kQuickThreads / 2);
}

class Sorter {
 public:
  Sorter(const Plan& plan, Shape picture) : plan_(plan), early_(can_start_early(sort_lines<kQuickThreads, Row>)) {
    plan_.order = plan.order.simplest_for(picture.format);
    const Lines lines(plan.direction, picture);
    const int most = most_threads(), longest = most * kPerThread;
    // Pieces are at most half of what fits, so that an SM holds two.
    pieces_ = {lines.length, lines.length <= longest ? longest : longest / kPerWarp / 2 * kPerWarp,
               plan.selection.max_span};
    in_strips_ = suits_strips(lines, most);
    block = {in_strips_ ? strip_threads(lines) : pieces_.length / kPerThread};
    edges_on_the_way_ = plan.selection.finds_edges() && lines.is_columns() && !in_strips_;
    if (plan.selection.finds_edges() && !edges_on_the_way_) edges_ = DeviceImage({picture.width, picture.height});
    const Format format = lines.slope != 0 && picture.format == Format::bgr8 ? Format::bgra8 : picture.format;
    if (pieces_.count > 1) {
      heads_ = DeviceBuffer<int2>(std::size_t(lines.count) * pieces_.count), runs_ = DeviceBuffer<int>(heads_.size());
      if (pieces_.rounds > 1) spare_ = DeviceImage({lines.length, lines.count, format});
    }
    if (lines.is_rows() || in_strips_) return;
    const int width = round_up(lines.length, kWarpSize);  // A warp's words then lie in one cache line.
    rows_ = DeviceImage({width, lines.count, format});
    mask_rows_ = DeviceImage({width, lines.count, Format::gray8});
  }

  void run(const Frame& frame, cudaStream_t stream) const {
    const Queue queue{stream, early_};
    Spans spans(plan_.selection, plan_.direction, frame);
    const Lines& lines = spans.lines;
    if (plan_.selection.finds_edges() && !edges_on_the_way_) {
      const View edges = edges_.view().rows(0, frame.in.height);
      mask_edges(spans, edges, queue);
      spans.mask = edges, spans.selection.edge_limit = -1;
    }
    const Views views{frame.in, frame.out, spans.mask};
    if (in_strips_) {
      return launch_sort<kQuickThreads>(Strip{}, dim3(ceil_div(lines.count, Strip::kColumns)), strip_threads(lines),
                                        views, spans, queue);
    }
    if (lines.is_rows()) return sort_rows(views, spans, queue);

    const View rows = as_rows(rows_, lines);
    const View mask_rows = views.mask.empty() && !edges_on_the_way_ ? View{} : as_rows(mask_rows_, lines);
    if (edges_on_the_way_) {
      straighten_columns_with_edges(spans, rows, mask_rows, queue);
    } else {
      straighten(frame.in, lines, rows, queue);
      if (!mask_rows.empty()) straighten(views.mask, lines, mask_rows, queue);
    }
    sort_rows({rows, rows, mask_rows}, spans, queue);
    unstraighten(rows, lines, frame.out, queue);
  }

  Block block;

 private:
  static View as_rows(const DeviceImage& image, const Lines& lines) {
    View view = image.view();
    view.width = lines.length, view.height = lines.count;
    return view;
  }

  template <int kThreads, class Share>
  void launch_sort(const Share& share, dim3 grid, int threads, const Views& views, const Spans& spans,
                   Queue queue) const {
    launch(sort_lines<kThreads, Share>, {grid, {threads}, queue.stream, shared_bytes_for(threads), queue.early}, views,
           spans, plan_.order, Ones{}, share);
  }

  void sort_rows(const Views& rows, const Spans& spans, Queue queue) const {
    const Lines& lines = spans.lines;
    const dim3 grid(lines.count, ceil_div(lines.length, pieces_.length));
    const int threads = std::min(pieces_.length, round_up(lines.length, kPerWarp)) / kPerThread;
    const Row row{{}, threads > kMaxThreads / 2 ? processors_ : 0};  // An SM holds only one such block.
    if (grid.y == 1) {
      return threads <= kQuickThreads ? launch_sort<kQuickThreads>(row, grid, threads, rows, spans, queue)
                                      : launch_sort<kMaxThreads>(row, grid, threads, rows, spans, queue);
    }
    Pieces pieces = pieces_;
    pieces.count = static_cast<int>(grid.y), pieces.heads = heads_.data(), pieces.runs = runs_.data();
    if (spans.selection.max_span != 0) find_last_runs(rows, spans, pieces, queue);
    launch_sort<kMaxThreads>(RowPiece{{}, pieces}, grid, threads, rows, spans, queue);
    merge_pieces(rows.out, as_rows(spare_, lines), pieces, plan_.order, queue);
  }

  Plan plan_;
  int processors_ = device_attribute(cudaDevAttrMultiProcessorCount);
  bool early_, in_strips_, edges_on_the_way_;
  Pieces pieces_;
  DeviceImage edges_, rows_, mask_rows_, spare_;
  DeviceBuffer<int2> heads_;
  DeviceBuffer<int> runs_;
};

}  // namespace

Kernel optimized(const Plan& plan, const Setup& setup) {
  const auto sorter = std::make_shared<const Sorter>(plan, setup.shape);
  return {sorter->block, [sorter](const Frame& frame, cudaStream_t stream) { sorter->run(frame, stream); }};
}

}  // namespace bmplab::sort
