import java.io.Serializable;
import mpi.MPI;

/** Passes an object of the program's own class around a ring. */
public class MpjThreads {
  static int rank;

  record Token(int sender, int[] values) implements Serializable {
    int getLoadingRank() {
      return rank;
    }
  }

  public static void main(String[] arguments) {
    String[] own = MPI.Init(arguments);
    rank = MPI.COMM_WORLD.Rank();
    int size = MPI.COMM_WORLD.Size();
    Token[] sent = {new Token(rank, new int[] {rank})};
    Token[] received = new Token[1];
    MPI.COMM_WORLD.Sendrecv(
        sent,
        0,
        1,
        MPI.OBJECT,
        (rank + 1) % size,
        0,
        received,
        0,
        1,
        MPI.OBJECT,
        (rank + size - 1) % size,
        0);
    sent[0].values()[0] = -1;
    MPI.COMM_WORLD.Barrier();
    Token token = received[0];
    System.out.printf(
        "%d got %d from %d, %s, in process %d%n",
        token.getLoadingRank(),
        token.values()[0],
        token.sender(),
        String.join("|", own),
        ProcessHandle.current().pid());
    MPI.Finalize();
  }
}
