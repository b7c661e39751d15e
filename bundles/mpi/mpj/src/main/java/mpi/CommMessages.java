package mpi;

import static mpi.RankConstants.convertDestination;
import static mpi.RankConstants.convertSendTag;
import static mpi.RankConstants.convertSource;
import static mpi.RankConstants.convertTag;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.ObjectArraySlice;
import turnout.engine.ObjectMessages;
import turnout.engine.SendMode;

/** Implements the point-to-point operations of {@link Comm}. */
abstract class CommMessages {
  /** Null for a null communicator, and for the predefined ones outside the session. */
  @Nullable Communicator core;

  CommMessages(@Nullable Communicator core) {
    this.core = core;
  }

  /** Sends, and returns when the buffer may be reused. */
  public void Send(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    send(buf, offset, count, datatype, dest, tag, SendMode.STANDARD);
  }

  /** Sends, and returns when a receive has matched the message. */
  public void Ssend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    send(buf, offset, count, datatype, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Sends a copy, within the capacity of {@link MPI#Buffer_attach}, without blocking. */
  public void Bsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    send(buf, offset, count, datatype, dest, tag, SendMode.BUFFERED);
  }

  /** Sends to a receive that is already posted; the same as {@link #Send}. */
  public void Rsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    send(buf, offset, count, datatype, dest, tag, SendMode.STANDARD);
  }

  /** Receives a message of at most {@code count} items. */
  public Status Recv(Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    if (Datatype.isObjectType(datatype)) {
      return Irecv(buf, offset, count, datatype, source, tag).Wait();
    }
    try {
      Communicator comm = getCore();
      int peer = convertSource(source);
      int coreTag = convertTag(tag);
      if (isPackedBuffer(buf, datatype)) {
        return PackedBuffers.receive(comm, (mpjbuf.Buffer) buf, peer, coreTag);
      }
      return comm.receive(
              buf, offset, count, Datatype.unwrap(datatype), peer, coreTag, Status.FACTORY)
          .setCounts(datatype);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Sends and receives concurrently, so that a pairwise exchange cannot deadlock. */
  public Status Sendrecv(
      Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag) {
    if (Datatype.isObjectType(sendtype)
        || Datatype.isObjectType(recvtype)
        || isPackedBuffer(sendbuf, sendtype)
        || isPackedBuffer(recvbuf, recvtype)) {
      checkArguments(recvbuf, recvoffset, recvcount, recvtype, source, recvtag, true);
      Request send = Isend(sendbuf, sendoffset, sendcount, sendtype, dest, sendtag);
      Status status = Recv(recvbuf, recvoffset, recvcount, recvtype, source, recvtag);
      send.Wait();
      return status;
    }
    try {
      return getCore()
          .sendReceive(
              sendbuf,
              sendoffset,
              sendcount,
              Datatype.unwrap(sendtype),
              convertDestination(dest),
              convertSendTag(sendtag),
              recvbuf,
              recvoffset,
              recvcount,
              Datatype.unwrap(recvtype),
              convertSource(source),
              convertTag(recvtag),
              Status.FACTORY)
          .setCounts(recvtype);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** As {@link #Sendrecv}, with one buffer for both. */
  public Status Sendrecv_replace(
      Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int sendtag,
      int source,
      int recvtag) {
    return Sendrecv(
        buf, offset, count, datatype, dest, sendtag, buf, offset, count, datatype, source, recvtag);
  }

  /** Starts a {@link #Send}. */
  public Request Isend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return startSend(buf, offset, count, datatype, dest, tag, SendMode.STANDARD);
  }

  /** Starts a {@link #Ssend}. */
  public Request Issend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return startSend(buf, offset, count, datatype, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Starts a {@link #Bsend}. */
  public Request Ibsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return startSend(buf, offset, count, datatype, dest, tag, SendMode.BUFFERED);
  }

  /** Starts a {@link #Rsend}. */
  public Request Irsend(Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return startSend(buf, offset, count, datatype, dest, tag, SendMode.STANDARD);
  }

  /** Starts a {@link #Recv}. */
  public Request Irecv(Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    try {
      Communicator comm = getCore();
      int peer = convertSource(source);
      int coreTag = convertTag(tag);
      if (isPackedBuffer(buf, datatype)) {
        return PackedBuffers.startReceive(comm, (mpjbuf.Buffer) buf, peer, coreTag);
      }
      turnout.data.Datatype layout = Datatype.unwrap(datatype);
      if (Datatype.isObjectType(datatype)) {
        ObjectArraySlice objects = new ObjectArraySlice(buf, offset, count, layout);
        return new Request(ObjectMessages.startReceive(comm, objects, peer, coreTag), datatype);
      }
      return new Request(comm.startReceive(buf, offset, count, layout, peer, coreTag), datatype);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Creates a persistent {@link #Send}. */
  public Prequest Send_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return prepareSend(buf, offset, count, datatype, dest, tag, SendMode.STANDARD);
  }

  /** Creates a persistent {@link #Ssend}. */
  public Prequest Ssend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return prepareSend(buf, offset, count, datatype, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Creates a persistent {@link #Bsend}. */
  public Prequest Bsend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return prepareSend(buf, offset, count, datatype, dest, tag, SendMode.BUFFERED);
  }

  /** Creates a persistent {@link #Rsend}. */
  public Prequest Rsend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return prepareSend(buf, offset, count, datatype, dest, tag, SendMode.STANDARD);
  }

  /** Creates a persistent {@link #Recv}. */
  public Prequest Recv_init(
      Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    checkArguments(buf, offset, count, datatype, source, tag, true);
    return new Prequest(
        getCore(), comm -> comm.Irecv(buf, offset, count, datatype, source, tag), datatype);
  }

  /** Waits for a message that matches {@code source} and {@code tag}, without receiving it. */
  public Status Probe(int source, int tag) {
    try {
      return Status.of(getCore().probe(convertSource(source), convertTag(tag)));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** As {@link #Probe}, or null instead of waiting. */
  public @Nullable Status Iprobe(int source, int tag) {
    try {
      turnout.engine.Message found = getCore().tryProbe(convertSource(source), convertTag(tag));
      return found == null ? null : Status.of(found);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  static boolean isPackedBuffer(@Nullable Object buf, @Nullable Datatype datatype) {
    return buf instanceof mpjbuf.Buffer && datatype == MPI.PACKED;
  }

  /** Returns the engine communicator, or throws a {@link TurnoutException}. */
  final Communicator getCore() {
    if (core == null) {
      throw MPI.SESSION.createHandleError(ErrorClass.COMM, "communicator");
    }
    return core;
  }

  /** Applies the error handler to a failed call, and returns the exception to throw. */
  final MPIException handleError(TurnoutException failure) {
    return core == null ? MPI.handleError(failure) : new MPIException(core.handle(failure));
  }

  /** Runs {@code call} under this communicator's error handler. */
  final <T extends @Nullable Object> T call(Supplier<T> call) {
    try {
      return call.get();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private void send(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag, SendMode mode) {
    if (Datatype.isObjectType(datatype) || isPackedBuffer(buf, datatype)) {
      startSend(buf, offset, count, datatype, dest, tag, mode).Wait();
      return;
    }
    try {
      turnout.data.Datatype layout = Datatype.unwrap(datatype);
      getCore()
          .send(buf, offset, count, layout, convertDestination(dest), convertSendTag(tag), mode);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private Request startSend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag, SendMode mode) {
    try {
      if (isPackedBuffer(buf, datatype)) {
        PackedBuffers.Payload payload = PackedBuffers.createPayload((mpjbuf.Buffer) buf);
        // As in MPJ Express, such a send needs no attached buffer.
        SendMode unbuffered = mode == SendMode.BUFFERED ? SendMode.STANDARD : mode;
        return startSend(
            payload.array(), 0, payload.count(), payload.datatype(), dest, tag, unbuffered);
      }
      turnout.data.Datatype layout = Datatype.unwrap(datatype);
      int destination = convertDestination(dest);
      int coreTag = convertSendTag(tag);
      if (Datatype.isObjectType(datatype)) {
        ObjectArraySlice objects = new ObjectArraySlice(buf, offset, count, layout);
        return new Request(
            ObjectMessages.startSend(getCore(), objects, destination, coreTag, mode), datatype);
      }
      // MPJ Express copies an array before Isend returns, and its programs rely on that.
      return new Request(
          buf != null && buf.getClass().isArray() && mode != SendMode.BUFFERED
              ? getCore().startSendOfCopy(buf, offset, count, layout, destination, coreTag, mode)
              : getCore().startSend(buf, offset, count, layout, destination, coreTag, mode),
          datatype);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private Prequest prepareSend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag, SendMode mode) {
    checkArguments(buf, offset, count, datatype, dest, tag, false);
    return new Prequest(
        getCore(), comm -> comm.startSend(buf, offset, count, datatype, dest, tag, mode), datatype);
  }

  /** Validates the arguments of a later send or receive. */
  final void checkArguments(
      Object buf, int offset, int count, Datatype datatype, int rank, int tag, boolean receiving) {
    try {
      int peer = receiving ? convertSource(rank) : convertDestination(rank);
      int coreTag = receiving ? convertTag(tag) : convertSendTag(tag);
      turnout.data.Datatype layout = Datatype.unwrap(datatype);
      if (Datatype.isObjectType(datatype)) {
        ObjectArraySlice _ = new ObjectArraySlice(buf, offset, count, layout);
        getCore().check(null, 0, 0, layout, peer, coreTag, receiving);
      } else if (isPackedBuffer(buf, datatype)) {
        getCore().check(null, 0, 0, layout, peer, coreTag, receiving);
      } else {
        getCore().check(buf, offset, count, layout, peer, coreTag, receiving);
      }
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }
}
