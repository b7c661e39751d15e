package turnout.tests;

import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static org.assertj.core.api.Assertions.assertThat;
import static turnout.tests.MpiAssertions.assertFails;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import turnout.junit.MpiTest;

@MpiTest(ranks = 3)
@Tag("threads")
class CommunicatorsTest {
  private int rank;

  @BeforeEach
  void findRank() throws MPIException {
    rank = MpiAssertions.enableExceptionsAndGetRank();
  }

  @Test
  void groupsAreOrderedSets() throws MPIException {
    Group world = COMM_WORLD.getGroup();
    Group reversed = world.rangeIncl(new int[][] {{2, 0, -2}});
    Group middle = world.excl(new int[] {0, 2});
    assertThat(Group.translateRanks(world, new int[] {0, 1, 2, MPI.PROC_NULL}, reversed))
        .containsExactly(1, MPI.UNDEFINED, 0, MPI.PROC_NULL);
    assertThat(Group.compare(Group.union(reversed, middle), world)).isEqualTo(MPI.SIMILAR);
    assertThat(Group.compare(Group.difference(world, reversed), middle)).isEqualTo(MPI.IDENT);
    assertThat(Group.compare(Group.intersection(reversed, middle), MPI.GROUP_EMPTY))
        .isEqualTo(MPI.IDENT);
    assertThat(middle.getRank()).isEqualTo(rank == 1 ? 0 : MPI.UNDEFINED);
    assertFails(MPI.ERR_RANK, "twice", () -> world.incl(new int[] {1, 1}));
    assertFails(
        MPI.ERR_RANK, "no rank 3", () -> world.rangeExcl(new int[][] {{0, Integer.MAX_VALUE, 1}}));
    reversed.free();
    assertFails(MPI.ERR_GROUP, "freed", reversed::getSize);
  }

  @Test
  void splitOrdersByKeyAndExcludesUndefinedColor() throws MPIException {
    Intracomm ends = COMM_WORLD.split(rank == 1 ? MPI.UNDEFINED : 7, -rank);
    assertThat(ends.isNull()).isEqualTo(rank == 1);
    if (rank == 1) {
      assertFails(MPI.ERR_COMM, "null", ends::getRank);
    } else {
      assertThat(gatherWorldRanks(ends)).containsExactly(2, 0);
      int other = 1 - ends.getRank();
      assertThat(ends.sendRecvReplace(new int[1], 1, INT, other, 0, MPI.ANY_SOURCE, 0).getSource())
          .isEqualTo(other);
    }
    Intracomm host = COMM_WORLD.splitType(Comm.TYPE_SHARED, -rank, MPI.INFO_NULL);
    assertThat(Comm.compare(host, COMM_WORLD)).isEqualTo(MPI.SIMILAR);
  }

  @Test
  void createAndCreateGroupGiveCongruentCommunicators() throws MPIException {
    Group two = COMM_WORLD.getGroup().incl(new int[] {2, 1});
    Intracomm created = COMM_WORLD.create(two);
    assertThat(created.isNull()).isEqualTo(rank == 0);
    if (rank != 0) {
      Intracomm groupComm = COMM_WORLD.createGroup(two, 5);
      assertThat(gatherWorldRanks(groupComm)).containsExactly(2, 1);
      assertThat(Comm.compare(groupComm, created)).isEqualTo(MPI.CONGRUENT);
      assertFails(
          MPI.ERR_GROUP, "rank 0 of the world", () -> groupComm.create(COMM_WORLD.getGroup()));
    }
  }

  @Test
  void duplicateHasTheAttributesButNotTheMessages() throws MPIException {
    int key = Comm.createKeyval();
    Intracomm first = COMM_WORLD.dup();
    Info hints = new Info();
    hints.set("colour", "red");
    first.setInfo(hints);
    first.setAttr(key, "value");
    first.setName("first");
    Intracomm second = first.clone();
    first.deleteAttr(key);
    assertThat(
            List.of(
                second.getAttr(key),
                second.getInfo().get("colour"),
                second.getName(),
                second.getErrhandler()))
        .containsExactly("value", "red", "", MPI.ERRORS_RETURN);
    assertThat(first.getAttr(key)).isNull();
    assertThat((int) first.getAttr(MPI.TAG_UB)).isGreaterThanOrEqualTo(32767);
    assertThat(COMM_WORLD.getName()).isEqualTo("MPI_COMM_WORLD");
    Comm.freeKeyval(key);
    assertFails(MPI.ERR_KEYVAL, "createKeyval", () -> first.getAttr(key));

    first.send(new int[] {1}, 1, INT, rank, 0);
    assertThat(second.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG)).isNull();
    first.free();
    assertFails(MPI.ERR_COMM, "freed", first::barrier);
    assertFails(MPI.ERR_COMM, "cannot be freed", COMM_WORLD::free);
    assertThat(COMM_WORLD.dup().iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG))
        .as("the unreceived message")
        .isNull();
  }

  @Test
  void pendingReceiveOfFreedCommunicatorMatchesNoLaterCommunicator() throws MPIException {
    Intracomm freed = COMM_WORLD.dup();
    Request receive = freed.iRecv(new int[1], 1, INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
    freed.free();
    Intracomm next = COMM_WORLD.dup();
    next.send(new int[1], 1, INT, rank, 0);
    next.recv(new int[1], 1, INT, rank, 0);
    receive.cancel();
    assertThat(receive.waitStatus().isCancelled()).isTrue();
  }

  @Test
  void persistentRequestsOutliveTheirCommunicator() throws MPIException {
    Intracomm freed = COMM_WORLD.dup();
    int[] received = {-1};
    Prequest[] requests = {
      freed.recvInit(received, 1, INT, (rank + 2) % 3, 0),
      freed.sendInit(new int[] {rank}, 1, INT, (rank + 1) % 3, 0)
    };
    freed.free();
    Prequest.startAll(requests);
    Request.waitAll(requests);
    assertThat(received).containsExactly((rank + 2) % 3);
    for (Prequest request : requests) {
      request.free();
    }
  }

  @Test
  void datatypesMayBeFreedTwiceButPredefinedOnesNever() throws MPIException {
    Datatype pair = Datatype.createContiguous(2, INT);
    pair.free();
    pair.free();
    assertThat(pair.isNull()).isTrue();
    assertFails(MPI.ERR_TYPE, "predefined", INT::free);
    assertFails(MPI.ERR_OP, "predefined", SUM::free);
  }

  @Test
  void dupRunsConcurrentlyWithCollectivesAndOtherThreads() throws Exception {
    List<Intracomm> parents = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      // Each rank has a different number of communicators, so context id agreement takes several
      // rounds.
      for (int extra = 0; extra < rank; extra++) {
        MPI.COMM_SELF.dup();
      }
      parents.add(COMM_WORLD.iDup());
      assertThat(gatherWorldRanks(COMM_WORLD)).containsExactly(0, 1, 2);
    }
    Request.waitAll(parents.stream().map(Comm::getRequest).toArray(Request[]::new));
    List<Callable<Void>> tasks = new ArrayList<>();
    for (Intracomm parent : parents) {
      int taskIndex = tasks.size();
      tasks.add(
          () -> {
            for (int i = 0; i < 20; i++) {
              Intracomm child = parent.dup();
              int[] token = {taskIndex};
              child.sendRecvReplace(token, 1, INT, (rank + 1) % 3, 0, MPI.ANY_SOURCE, MPI.ANY_TAG);
              assertThat(token).containsExactly(taskIndex);
              child.free();
            }
            return null;
          });
    }
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Void> task : threads.invokeAll(tasks)) {
        task.get();
      }
    }
  }

  @Test
  void intercommunicatorJoinsTwoGroups() throws MPIException {
    boolean isSingleton = rank == 1;
    Intracomm localComm = COMM_WORLD.split(isSingleton ? 1 : 0, rank);
    Intercomm inter = COMM_WORLD.createIntercomm(localComm, 0, isSingleton ? 0 : 1, 9).dup();
    assertThat(inter.isInter()).isTrue();
    assertThat(inter.getRemoteSize()).isEqualTo(isSingleton ? 2 : 1);
    int[] value = {rank};
    if (rank == 2) {
      inter.send(value, 1, INT, 0, 0);
    } else if (isSingleton) {
      assertThat(inter.recv(new int[1], 1, INT, MPI.ANY_SOURCE, 0).getSource()).isEqualTo(1);
    }
    int[] sum = new int[1];
    inter.allReduce(value, sum, 1, INT, SUM);
    assertThat(sum).containsExactly(isSingleton ? 2 : 1);
    inter.bcast(
        rank == 0 ? null : value, 1, INT, isSingleton ? 1 : rank == 2 ? MPI.ROOT : MPI.PROC_NULL);
    assertThat(value).containsExactly(rank == 0 ? 0 : 2);
    assertThat(gatherWorldRanks(inter.merge(!isSingleton))).containsExactly(1, 0, 2);
    assertThat(gatherWorldRanks(inter.merge(isSingleton))).containsExactly(0, 2, 1);
    inter.disconnect();
  }

  @Test
  void rootedCollectivesWorkInPlaceAndIgnoreRootOnlyArguments() throws MPIException {
    boolean root = rank == 1;
    int[] counts = {1, 2, 1};
    int[] displacements = {3, 1, 0};
    int[] all = root ? new int[] {0, 11, 0} : new int[] {10 + rank};
    COMM_WORLD.gather(all, 1, INT, 1);
    assertThat(all).isEqualTo(root ? new int[] {10, 11, 12} : new int[] {10 + rank});
    all[0] = root ? 20 : -1;
    COMM_WORLD.iScatter(all, 1, INT, 1).waitFor();
    assertThat(all[0]).isEqualTo(rank == 2 ? 12 : 20);
    int[] sum = {rank + 1};
    COMM_WORLD.reduce(sum, 1, INT, SUM, 1);
    assertThat(sum).containsExactly(root ? 6 : rank + 1);

    int[] blocks = root ? new int[] {0, 7, 7, 0} : new int[] {rank + 1};
    if (root) {
      COMM_WORLD.gatherv(blocks, counts, displacements, INT, 1);
      assertThat(blocks).containsExactly(3, 7, 7, 1);
      COMM_WORLD.scatterv(new int[] {4, 5, 6, 7}, counts, displacements, INT, 1);
    } else {
      COMM_WORLD.gatherv(blocks, 1, INT, 1);
      COMM_WORLD.scatterv(blocks, 1, INT, 1);
      assertThat(blocks).containsExactly(rank == 0 ? 7 : 4);
    }
    int[] received = root ? new int[4] : null;
    COMM_WORLD.gatherv(
        new int[] {rank, rank},
        counts[rank],
        INT,
        received,
        root ? counts : null,
        root ? displacements : null,
        root ? INT : null,
        1);
    assertThat(received).isEqualTo(root ? new int[] {2, 1, 1, 0} : null);
  }

  @Test
  void nonRootedCollectivesForwardTheirArguments() throws MPIException {
    int[] ones = {1, 1, 1};
    int[] sendValues = {rank, 10 + rank, 20 + rank};
    int[] received = new int[3];
    COMM_WORLD.allToAllv(
        sendValues, ones, new int[] {0, 1, 2}, INT, received, ones, new int[] {2, 1, 0}, INT);
    assertThat(received).containsExactly(10 * rank + 2, 10 * rank + 1, 10 * rank);
    Datatype[] types = {INT, INT, INT};
    COMM_WORLD
        .iAllToAllw(
            sendValues,
            ones,
            new int[] {0, 4, 8},
            types,
            received,
            ones,
            new int[] {0, 4, 8},
            types)
        .waitFor();
    assertThat(received).containsExactly(10 * rank, 10 * rank + 1, 10 * rank + 2);
    COMM_WORLD.reduceScatter(sendValues, received, new int[] {2, 0, 1}, INT, SUM);
    assertThat(received[0]).isEqualTo(new int[] {3, 10, 63}[rank]);
    int[] inPlace = sendValues.clone();
    COMM_WORLD.reduceScatterBlock(inPlace, 1, INT, SUM);
    assertThat(inPlace[0]).isEqualTo(30 * rank + 3);
    COMM_WORLD.scan(ones, received, 1, INT, SUM);
    assertThat(received[0]).isEqualTo(rank + 1);
    COMM_WORLD.exScan(ones, rank == 0 ? null : received, 1, INT, SUM);
    assertThat(received[0]).isEqualTo(Math.max(1, rank));
    COMM_WORLD.iExScan(ones, 1, INT, SUM).waitFor();
    assertThat(ones[0]).isEqualTo(Math.max(1, rank));
  }

  /** Returns the world ranks of the members of {@code comm}, collected by an allgather. */
  private int[] gatherWorldRanks(Intracomm comm) throws MPIException {
    int[] ranks = new int[comm.getSize()];
    ranks[comm.getRank()] = rank;
    comm.allGather(ranks, 1, INT);
    return ranks;
  }
}
