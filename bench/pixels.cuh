// The cases that the two per-pixel labs share.
#pragma once

#include "bench/bench.cuh"

namespace bmplab::bench {

/// Times a lab at each size beside `time_peer(in)`, and holds it to `copy_share` of a copy's speed on the largest.
template <class TimePeer>
void per_pixel_jobs(const std::string& lab, const LabPlan& plan, Kernel (*prepare)(const LabPlan&, const Setup&),
                    double copy_share, double peer_target, TimePeer time_peer) {
  for (const Shape shape : std::vector<Shape>{{8192, 8192, Format::bgr8},
                                              {8192, 8192, Format::bgra8},
                                              {3840, 2160, Format::bgr8},
                                              {1283, 719, Format::bgr8},
                                              {512, 512, Format::bgr8}}) {
    const std::string job = lab + ", " + describe(shape);
    if (!wanted(job)) continue;
    const double ours = time_ours(plan, prepare, noise(shape)), copy = time_copy(shape, plan.output(shape));
    const bool headline = shape.width == 8192 && shape.format == Format::bgr8;
    if (shape.width == 8192) report({job + ", against a copy", ours, "copy", copy, copy, copy_share});
    if (shape.format != Format::bgr8) continue;
    const PeerTime peer = time_peer(noise(shape));
    report({job, ours, peer.name, peer.us, copy, headline ? peer_target : 1, headline});
  }
  odd_width_jobs(lab, plan, prepare, Format::bgr8);
}

template <class TimePeer>
void untuned_pixel_job(const std::string& lab, const LabPlan& plan, Kernel (*prepare)(const LabPlan&, const Setup&),
                       Dice& dice, TimePeer time_peer) {
  const Shape shape = dice.shape({Format::bgr8});
  const PeerTime peer = time_peer(noise(shape));
  report({lab + ", " + describe(shape), time_ours(plan, prepare, noise(shape)), peer.name, peer.us,
          time_copy(shape, plan.output(shape))});
}

}  // namespace bmplab::bench
