package turnout.launcher.job;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import turnout.boot.threads.RankThreads;

/** The ranks of one process. If there are several, they are threads of a JVM. */
record JvmGroup(List<RankSpec> ranks) {
  /** Fills each JVM with consecutive ranks of one application context. */
  static List<JvmGroup> partition(List<RankSpec> ranks) {
    List<JvmGroup> groups = new ArrayList<>();
    for (RankSpec rank : ranks) {
      JvmGroup last = groups.isEmpty() ? null : groups.getLast();
      if (last == null
          || last.ranks.size() >= rank.program().ranksPerJvm()
          || last.getFirst().appIndex() != rank.appIndex()) {
        last = new JvmGroup(new ArrayList<>());
        groups.add(last);
      }
      last.ranks.add(rank);
    }
    return groups;
  }

  RankSpec getFirst() {
    return ranks.getFirst();
  }

  boolean isShared() {
    return ranks.size() > 1;
  }

  boolean readsInput() {
    return ranks.stream().anyMatch(RankSpec::readsInput);
  }

  /** The variables that have the same value for every rank. */
  Map<String, String> getEnvironment() {
    Map<String, String> common = new HashMap<>(getFirst().environment());
    ranks.forEach(rank -> common.entrySet().retainAll(rank.environment().entrySet()));
    return common;
  }

  /** The union of the ranks' affinity masks; empty if any is not bound. */
  BitSet getProcessors() {
    BitSet union = new BitSet();
    ranks.forEach(rank -> union.or(rank.processors()));
    return ranks.stream().anyMatch(rank -> rank.processors().isEmpty()) ? new BitSet() : union;
  }

  /** The system properties that tell {@link RankThreads} which ranks to run. */
  List<String> getProperties() {
    List<String> properties = new ArrayList<>();
    properties.add(
        ranks.stream()
            .map(rank -> Integer.toString(rank.rank()))
            .collect(Collectors.joining(",", "-D" + RankThreads.RANKS + "=", "")));
    ranks.stream()
        .filter(RankSpec::readsInput)
        .forEach(rank -> properties.add("-D" + RankThreads.INPUT_RANK + "=" + rank.rank()));
    return properties;
  }
}
