package turnout.coll.tuned;

/** Names the algorithms. Each collective supports a subset. */
enum Algorithm {
  /** Chosen for each call by {@link DecisionRules}. */
  AUTO,
  /** Delegated to the components below. */
  LINEAR,
  BINOMIAL,
  BRUCK,
  /** Through rank 0: a gather or reduction, and then a broadcast or scatter. */
  CENTRAL,
  /** A linear reduce-scatter, and then a linear allgather. */
  DIRECT,
  PAIRWISE,
  PIPELINE,
  RABENSEIFNER,
  RECURSIVE_DOUBLING,
  RING,
  SCATTER_ALLGATHER
}
