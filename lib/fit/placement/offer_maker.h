#pragma once

// Turns nodes into an offer: it prefers some nodes to others, and adds the flags without which
// Slurm might not start the job.

#include "fit/limits/job_terms.h"
#include "fit/placement/start_finder.h"

namespace slurmlens::fit {

struct OfferAndDemand {
  Offer offer;
  Demand demand;  // It points into the offer.
};

class OfferMaker {
 public:
  // The arguments must outlive it.
  OfferMaker(NodeCache& cache, const Attempt& attempt, const Hardware& hardware,
             const JobTerms& terms, const StartFinder& finder)
      : cache_(cache),
        context_(cache.context()),
        inventory_(context_.inventory),
        attempt_(attempt),
        hardware_(hardware),
        shape_(*hardware.shape),
        terms_(terms),
        finder_(finder) {}

  OfferAndDemand ForNow(Candidates candidates, StartNow start) const;
  Offer ForLater(How how, Start start) const;

 private:
  struct Draft {
    Candidates candidates;
    NodeSelection selection;
    Additions additions;
  };

  bool KeepTo(const NodeSet& nodes, Draft& draft) const;
  void KeepOffGpuNodes(Draft& draft) const;
  void KeepToCountedNodes(Draft& draft) const;
  bool KeepToKnownSockets(Draft& draft) const;
  void NameMemory(Draft& draft) const;
  void KeepWithinLimits(Draft& draft) const;
  Demand DemandOn(const NodeSelection& selection, uint64_t named_memory) const;
  void NameTasks(Draft& draft, Demand& demand) const;
  bool MayAskForTooManyNodes() const;
  bool MustNameNodes(const Offer& offer) const;
  void AvoidFaultsOfSlurm(Offer& offer) const;
  Offer OfferOn(How how, std::vector<NodeId> nodes, const NodeSet& matching,
                Additions additions) const;

  NodeCache& cache_;
  const FitContext& context_;
  const Inventory& inventory_;
  const Attempt& attempt_;
  const Hardware& hardware_;
  const Shape& shape_;
  const JobTerms& terms_;
  const StartFinder& finder_;
};

}  // namespace slurmlens::fit
