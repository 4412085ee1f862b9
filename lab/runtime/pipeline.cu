// Idea: a GPU copies several times faster from pinned memory, but pinning a whole picture costs more than it saves.
// So chunks go through a small ring of pinned slots. A host thread for each slot copies rows in, queues the upload,
// the kernel and the download on three streams, and hands the result on, while the other slots do the same.
// Limit: the link between host and device, or the speed at which the host's threads copy.
#include "lab/runtime/pipeline.hpp"

#include <algorithm>
#include <mutex>
#include <optional>

#include "lab/runtime/chunks.cuh"
#include "lab/runtime/room.cuh"

namespace bmplab {
namespace {

constexpr std::int64_t kChunkBytes = 4 << 20;  ///< A chunk's input and output together.
constexpr std::int64_t kLargestChunkBytes = 4 * kChunkBytes;
constexpr std::int64_t kBytesThatEarnASlot = 4 * kChunkBytes;
constexpr int kMostSlots = 12;

/// The two ends of a stage on one stream.
struct Span {
  Event start, stop;
  double ms() const { return stop.ms_since(start); }
};

struct Slot {
  PinnedRoom host;
  DeviceRoom device;
  Span upload, kernel, download;
};

int rows_in(std::int64_t bytes, std::int64_t bytes_a_row) {
  return static_cast<int>(std::max<std::int64_t>(1, bytes / bytes_a_row));
}

class RingPipeline final : public Pipeline {
 public:
  explicit RingPipeline(int threads) : most_slots_(std::clamp(threads, 1, kMostSlots)) {
    BMPLAB_CUDA(cudaGetDevice(&device_));
  }

  RunRecord run(const Request& request, ConstView in, ConstView mask, const RowSink& sink) override {
    const Shapes shapes{in, mask.shape(), request.plan->output(in)};
    earn_slots(shapes.bytes());
    const Reach reach = request.plan->reach();
    const std::int64_t row_bytes = shapes.with_height(1).bytes();
    const int wanted = std::max(rows_in(kChunkBytes, row_bytes), 8 * reach.rows);
    const int rows = std::min(in.height, request.chunk_rows != 0 ? request.chunk_rows : wanted);
    const auto chunks = cut_into_chunks(in.height, rows, reach);
    if (!reach.whole && tallest(chunks) * row_bytes <= kLargestChunkBytes) {
      if (auto record = run_in_slots(request, {in, {}, mask}, shapes, chunks, sink)) return *record;
    }
    return run_in_pieces(request, {in, {}, mask}, shapes, sink);
  }

  double hold(ConstView in, ConstView mask) override {
    Stopwatch watch;
    earn_slots(in.bytes());
    or_does_not_fit([&] { held_ = whole_.place({in, mask.shape(), {}}); });
    upload_in_pieces(in, 0, held_.in);
    upload_in_pieces(mask, 0, held_.mask);
    return watch.lap_ms();
  }

  RunRecord run_on_held(const Request& request, const RowSink& sink) override {
    Stopwatch watch;
    Kernel kernel;
    or_does_not_fit([&] {
      held_.out = result_.place({{}, {}, request.plan->output(held_.in)}).out;
      kernel = request.variant->prepare(*request.plan, {held_.in, request.block});
    });
    earn_slots(held_.out.bytes());
    const int height = held_.in.height;
    RunRecord record{kernel.block, height, watch.lap_ms()};
    record.chunks.push_back(launch_and_download(request, kernel, held_, {0, height, 0, height}, sink));
    return record;
  }

 private:
  template <class Allocate>
  static void or_does_not_fit(const Allocate& allocate) {
    try {
      allocate();
    } catch (const OutOfDeviceMemory&) {
      throw DoesNotFit();
    }
  }

  /// Pinning a slot takes as long as moving several times its bytes, so the ring grows with the work it has seen.
  void earn_slots(std::int64_t bytes) {
    bytes_seen_ += bytes;
    slots_.resize(std::min<std::int64_t>(most_slots_, std::max<std::int64_t>(2, bytes_seen_ / kBytesThatEarnASlot)));
  }

  void for_each_item(int count, const std::function<void(Slot&, int)>& body) {
    share_out(count, static_cast<int>(slots_.size()), [&](int thread, int item) {
      BMPLAB_CUDA(cudaSetDevice(device_));
      body(slots_[thread], item);
    });
  }

  /// Queues `work` on a stream, between the span's events and behind `after`.
  template <class Work>
  static void queue(const Stream& stream, const Span& span, const Span* after, const Work& work) {
    if (after != nullptr) BMPLAB_CUDA(cudaStreamWaitEvent(stream, after->stop, 0));
    span.start.record(stream);
    work();
    span.stop.record(stream);
  }

  /// The usual case: a chunk and its halo fit a slot. Does nothing where the device has no room for the slots.
  std::optional<RunRecord> run_in_slots(const Request& request, const Frame& host, const Shapes& shapes,
                                        const std::vector<Chunk>& chunks, const RowSink& sink) {
    Stopwatch watch;
    const Shapes largest = shapes.with_height(tallest(chunks));
    Kernel kernel;
    try {
      for (std::size_t i = 0; i < std::min(slots_.size(), chunks.size()); ++i) {
        slots_[i].host.place(largest), slots_[i].device.place(largest);
      }
      kernel = request.variant->prepare(*request.plan, {largest.in, request.block});
    } catch (const OutOfDeviceMemory&) {
      for (Slot& slot : slots_) slot.device = {};
      return std::nullopt;
    }
    RunRecord record{kernel.block, chunks.front().rows, watch.lap_ms(), 0, std::vector<ChunkTimes>(chunks.size())};

    const int count = static_cast<int>(chunks.size());
    for_each_item(count, [&](Slot& slot, int turn) {
      const int index = in_memory_order(host.in, turn, count);
      const Chunk& chunk = chunks[index];
      const Shapes own = shapes.with_height(chunk.height);
      const Pictures near = slot.host.place(own), far = slot.device.place(own);
      const auto inner = [&](View out) { return out.rows(chunk.first - chunk.top, chunk.rows); };
      gather_rows(host.in, chunk.top, near.in, copy_past_cache);
      if (!host.mask.empty()) gather_rows(host.mask, chunk.top, near.mask, copy_past_cache);
      {
        const std::scoped_lock lock(queueing_);
        queue(uploads_, slot.upload, nullptr, [&] {
          copy_placed(near.in, far.in, cudaMemcpyHostToDevice, uploads_);
          copy_placed(near.mask, far.mask, cudaMemcpyHostToDevice, uploads_);
        });
        poison_if_asked(request, far.out, kernels_);
        queue(kernels_, slot.kernel, &slot.upload,
              [&] { kernel.launch({far.in, far.out, far.mask, chunk.top}, kernels_); });
        queue(downloads_, slot.download, &slot.kernel,
              [&] { copy_placed(inner(far.out), inner(near.out), cudaMemcpyDeviceToHost, downloads_); });
      }
      BMPLAB_CUDA(cudaEventSynchronize(slot.download.stop));
      record.chunks[index] = {chunk.first, chunk.rows, slot.upload.ms(), slot.kernel.ms(), slot.download.ms()};
      sink(chunk.first, inner(near.out));
    });
    watch.lap_ms();
    kernel = {};
    record.free_ms = watch.lap_ms();
    return record;
  }

  /// Otherwise one chunk at a time, as tall as fits, lies whole on the device, and the slots carry it there and back in
  /// pieces.
  RunRecord run_in_pieces(const Request& request, const Frame& host, const Shapes& shapes, const RowSink& sink) {
    Stopwatch watch;
    Kernel kernel;
    const auto chunks = fit_chunks(request, host.in.height, [&](int rows) {
      try {
        whole_.place(shapes.with_height(rows));
        kernel = request.variant->prepare(*request.plan, {host.in.with_height(rows), request.block});
      } catch (const OutOfDeviceMemory&) {
        whole_ = {}, result_ = {};
        throw;
      }
    });
    RunRecord record{kernel.block, chunks.front().rows, watch.lap_ms()};
    for (const Chunk& chunk : chunks) {
      watch.lap_ms();
      const Pictures far = whole_.place(shapes.with_height(chunk.height));
      upload_in_pieces(host.in, chunk.top, far.in);
      upload_in_pieces(host.mask, chunk.top, far.mask);
      const double upload_ms = watch.lap_ms();
      record.chunks.push_back(launch_and_download(request, kernel, far, chunk, sink));
      record.chunks.back().upload_ms = upload_ms;
    }
    return record;
  }

  /// Calls `carry` with a slot's pinned rows for each piece of a device picture.
  void for_each_piece(View far, const std::function<void(Slot&, int first, View near)>& carry) {
    const int rows = std::min(far.height, rows_in(kChunkBytes, far.with_height(1).bytes()));
    for_each_item(ceil_div(far.height, rows), [&](Slot& slot, int piece) {
      const View near = slot.host.place({far.with_height(rows), {}, {}}).in;
      carry(slot, piece * rows, near.rows(0, std::min(rows, far.height - piece * rows)));
    });
  }

  /// Returns the copy's milliseconds, once it is done.
  double copy_piece(const Span& span, ConstView from, View to, cudaMemcpyKind kind) {
    {
      const std::scoped_lock lock(queueing_);
      const Stream& stream = kind == cudaMemcpyHostToDevice ? uploads_ : downloads_;
      queue(stream, span, nullptr, [&] { copy_placed(from, to, kind, stream); });
    }
    return span.ms();
  }

  void upload_in_pieces(ConstView host, int top, View far) {
    if (host.empty()) return;
    for_each_piece(far, [&](Slot& slot, int first, View near) {
      gather_rows(host, top + first, near, copy_past_cache);
      copy_piece(slot.upload, near, far.rows(first, near.height), cudaMemcpyHostToDevice);
    });
  }

  ChunkTimes launch_and_download(const Request& request, const Kernel& kernel, const Pictures& far, const Chunk& chunk,
                                 const RowSink& sink) {
    const Span& span = slots_.front().kernel;
    poison_if_asked(request, far.out, kernels_);
    queue(kernels_, span, nullptr, [&] { kernel.launch({far.in, far.out, far.mask, chunk.top}, kernels_); });
    ChunkTimes times{chunk.first, chunk.rows, 0, span.ms(), 0};
    const View inner = far.out.rows(chunk.first - chunk.top, chunk.rows);
    for_each_piece(inner, [&](Slot& slot, int first, View near) {
      const double ms = copy_piece(slot.download, inner.rows(first, near.height), near, cudaMemcpyDeviceToHost);
      sink(chunk.first + first, near);
      const std::scoped_lock lock(queueing_);
      times.download_ms += ms;
    });
    return times;
  }

  const int most_slots_;
  int device_ = 0;
  std::int64_t bytes_seen_ = 0;
  std::vector<Slot> slots_;
  Stream uploads_, kernels_, downloads_;
  std::mutex queueing_;  ///< Keeps a chunk's calls together in each stream.
  DeviceRoom whole_, result_;
  Pictures held_;
};

}  // namespace

std::shared_ptr<Pipeline> make_pipeline(int threads) { return std::make_shared<RingPipeline>(threads); }

}  // namespace bmplab
