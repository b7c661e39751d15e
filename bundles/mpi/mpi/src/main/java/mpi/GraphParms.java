package mpi;

import turnout.engine.Topologies;
import turnout.topo.Graph;

/** A graph, as {@link Intracomm#createGraph} takes it. */
public final class GraphParms {
  private final int[] index;
  private final int[] edges;

  GraphParms(Graph graph) {
    index = Topologies.getIndex(graph);
    edges = Topologies.getEdges(graph);
  }

  /** The number of ranks. */
  public int getIndexCount() {
    return index.length;
  }

  /** The number of edges of the ranks up to and including this one. */
  public int getIndex(int i) {
    return index[i];
  }

  public int getEdgeCount() {
    return edges.length;
  }

  /** The destination rank of edge {@code i}. */
  public int getEdge(int i) {
    return edges[i];
  }
}
