package turnout.lab.compare;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import turnout.boot.EmbeddedRuntime;
import turnout.codec.MessageWriter;
import turnout.data.Datatype;
import turnout.data.Op;
import turnout.engine.Communicator;
import turnout.engine.Engine;
import turnout.engine.Request;
import turnout.lab.compare.BenchmarkBatch.Timing;
import turnout.rte.Oob;

/** The main class of a comparison's ranks, which times the batches that it receives. */
public final class Workload {
  static final int MAX_ITERATIONS = 50_000;
  static final int WINDOW = 64;

  private record Command(int sender, List<BenchmarkBatch> batches) {}

  private final Engine engine;
  private final Communicator world;
  private final int lastRank;
  private final long[] roundTripNanos = new long[MAX_ITERATIONS];
  private MemorySegment out = MemorySegment.NULL;
  private MemorySegment in = MemorySegment.NULL;

  private Workload(Engine engine) {
    this.engine = engine;
    world = engine.world();
    lastRank = world.size() - 1;
  }

  public static void main(String[] arguments) throws InterruptedException {
    try (EmbeddedRuntime runtime = EmbeddedRuntime.start()) {
      Engine engine = runtime.getService(Engine.class);
      new Workload(engine).serve();
      engine.finish();
    }
  }

  private void serve() throws InterruptedException {
    BlockingQueue<Command> commands = new LinkedBlockingQueue<>();
    Oob.Listener listener =
        (from, bytes) -> commands.add(new Command(from, BenchmarkBatch.decode(bytes)));
    try (var _ = engine.rte().listen(BenchmarkBatch.CHANNEL, listener)) {
      for (Command command = commands.take();
          !command.batches().isEmpty();
          command = commands.take()) {
        MessageWriter timings = new MessageWriter();
        command.batches().forEach(batch -> measure(batch).writeTo(timings));
        world.barrier();
        if (world.rank() == 0) {
          engine.rte().send(command.sender(), BenchmarkBatch.CHANNEL, timings.toBytes());
        }
      }
    }
  }

  private Timing measure(BenchmarkBatch batch) {
    long capacity =
        Math.max(Double.BYTES, batch.bytes())
            * (long) (batch.pattern() == TrafficPattern.ALLTOALL ? world.size() : 1);
    if (capacity > out.byteSize()) {
      out = engine.allocate(capacity);
      in = engine.allocate(capacity);
    }
    run(batch, 1 + batch.iterations() / 8);
    world.barrier();
    long start = System.nanoTime();
    run(batch, batch.iterations());
    double[] slowest = {System.nanoTime() - start};
    world.allReduce(slowest, slowest, 1, Datatype.DOUBLE, Op.MAX);
    double mean = slowest[0] / batch.iterations() / batch.getMessagesPerIteration();
    if (batch.pattern() != TrafficPattern.PING_PONG) {
      return new Timing(mean, mean, mean);
    }
    Arrays.sort(roundTripNanos, 0, batch.iterations());
    return new Timing(
        mean,
        roundTripNanos[batch.iterations() / 2] / 2.0,
        roundTripNanos[batch.iterations() * 99 / 100] / 2.0);
  }

  private void run(BenchmarkBatch batch, int iterations) {
    int bytes = batch.bytes();
    long previous = System.nanoTime();
    for (int iteration = 0; iteration < iterations; iteration++) {
      switch (batch.pattern()) {
        case PING_PONG -> {
          runPingPong(bytes);
          long now = System.nanoTime();
          roundTripNanos[iteration] = now - previous;
          previous = now;
        }
        case STREAM -> runStream(bytes, batch.getMessagesPerIteration());
        case BARRIER -> world.barrier();
        case BCAST -> world.broadcast(in, bytes, Datatype.BYTE, iteration % world.size());
        case ALLREDUCE ->
            world.allReduce(out, in, Math.max(1, bytes / Double.BYTES), Datatype.DOUBLE, Op.SUM);
        case ALLTOALL -> world.allToAll(out, in, bytes, Datatype.BYTE);
      }
    }
  }

  private void runPingPong(int bytes) {
    if (world.rank() == 0) {
      world.send(out, bytes, Datatype.BYTE, lastRank, 0);
      world.receive(in, bytes, Datatype.BYTE, lastRank, 0);
    } else if (world.rank() == lastRank) {
      world.receive(in, bytes, Datatype.BYTE, 0, 0);
      world.send(in, bytes, Datatype.BYTE, 0, 0);
    }
  }

  private void runStream(int bytes, int window) {
    Request[] requests = new Request[window];
    if (world.rank() == 0) {
      Arrays.setAll(requests, _ -> world.startSend(out, bytes, Datatype.BYTE, lastRank, 0));
      Request.awaitAll(requests);
      world.receive(in, 0, Datatype.BYTE, lastRank, 1);
    } else if (world.rank() == lastRank) {
      Arrays.setAll(requests, _ -> world.startReceive(in, bytes, Datatype.BYTE, 0, 0));
      Request.awaitAll(requests);
      world.send(out, 0, Datatype.BYTE, 0, 1);
    }
  }
}
