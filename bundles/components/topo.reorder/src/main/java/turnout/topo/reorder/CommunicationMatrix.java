package turnout.topo.reorder;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import turnout.topo.Graph;

/**
 * Holds the edge weights between vertices, summed over both directions, and computes the cost of a
 * placement: an array of each vertex's host.
 */
final class CommunicationMatrix {
  private final HostDistances hosts;
  private final int[][] neighbors;
  private final double[][] weights;

  CommunicationMatrix(Graph graph, HostDistances hosts) {
    this.hosts = hosts;
    List<Map<Integer, Double>> edges = new ArrayList<>();
    for (int v = 0; v < graph.size(); v++) {
      edges.add(new TreeMap<>());
    }
    for (int v = 0; v < graph.size(); v++) {
      int[] targets = graph.getNeighbors(v);
      int[] edgeWeights = graph.getWeights(v);
      for (int i = 0; i < targets.length; i++) {
        if (targets[i] != v && edgeWeights[i] > 0) {
          edges.get(v).merge(targets[i], (double) edgeWeights[i], Double::sum);
          edges.get(targets[i]).merge(v, (double) edgeWeights[i], Double::sum);
        }
      }
    }
    neighbors =
        edges.stream()
            .map(e -> e.keySet().stream().mapToInt(i -> i).toArray())
            .toArray(int[][]::new);
    weights =
        edges.stream()
            .map(e -> e.values().stream().mapToDouble(w -> w).toArray())
            .toArray(double[][]::new);
  }

  int[] getNeighbors(int vertex) {
    return neighbors[vertex];
  }

  double[] getWeights(int vertex) {
    return weights[vertex];
  }

  /** Returns {@code first}, unless {@code second} costs less. */
  int[] selectCheaper(int[] first, int[] second) {
    return computeCost(second) < computeCost(first) ? second : first;
  }

  /** Returns the cost of one vertex's edges. */
  double computeCost(int[] placement, int vertex) {
    double cost = 0;
    for (int i = 0; i < neighbors[vertex].length; i++) {
      int neighborHost = placement[neighbors[vertex][i]];
      cost += weights[vertex][i] * hosts.getDistance(placement[vertex], neighborHost);
    }
    return cost;
  }

  private double computeCost(int[] placement) {
    return IntStream.range(0, placement.length).mapToDouble(v -> computeCost(placement, v)).sum();
  }
}
