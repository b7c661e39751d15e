package mpi;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;
import turnout.ErrorClass;
import turnout.TurnoutException;
import turnout.engine.Communicator;
import turnout.engine.LocalOperations;
import turnout.engine.SendMode;

/** Implements the point-to-point operations of {@link Comm}. */
abstract class CommMessages extends CollectiveHandle {
  /** Null for a null communicator, and for the predefined ones outside the session. */
  @Nullable Communicator core;

  CommMessages(@Nullable Communicator core) {
    this.core = core;
  }

  /** Sends, and returns when the buffer may be reused. */
  public void send(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    send(buf, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Sends, and returns when a receive has matched the message. */
  public void sSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    send(buf, count, type, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Sends a copy, within the capacity of {@link MPI#attachBuffer}, without blocking. */
  public void bSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    send(buf, count, type, dest, tag, SendMode.BUFFERED);
  }

  /** Sends to a receive that is already posted; the same as {@link #send}. */
  public void rSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    send(buf, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Receives a message of at most {@code count} items. */
  public Status recv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    try {
      return getCore().receive(buf, 0, count, Datatype.unwrap(type), source, tag, Status.FACTORY);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Sends and receives concurrently, so that a pairwise exchange cannot deadlock. */
  public Status sendRecv(
      Object sendbuf,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag)
      throws MPIException {
    try {
      return getCore()
          .sendReceive(
              sendbuf,
              0,
              sendcount,
              Datatype.unwrap(sendtype),
              dest,
              sendtag,
              recvbuf,
              0,
              recvcount,
              Datatype.unwrap(recvtype),
              source,
              recvtag,
              Status.FACTORY);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** As {@link #sendRecv}, with one buffer for both. */
  public Status sendRecvReplace(
      Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    return sendRecv(buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
  }

  /** Starts a {@link #send}. */
  public Request iSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return startSend(buf, count, type, dest, tag, SendMode.STANDARD);
  }

  /** As {@link #iSend(Object, int, Datatype, int, int)}. */
  public Request iSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return iSend((Object) buf, count, type, dest, tag);
  }

  /** Starts a {@link #sSend}. */
  public Request isSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return startSend(buf, count, type, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** As {@link #isSend(Object, int, Datatype, int, int)}. */
  public Request isSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return isSend((Object) buf, count, type, dest, tag);
  }

  /** Starts a {@link #bSend}. */
  public Request ibSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return startSend(buf, count, type, dest, tag, SendMode.BUFFERED);
  }

  /** As {@link #ibSend(Object, int, Datatype, int, int)}. */
  public Request ibSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return ibSend((Object) buf, count, type, dest, tag);
  }

  /** Starts a {@link #rSend}. */
  public Request irSend(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return startSend(buf, count, type, dest, tag, SendMode.STANDARD);
  }

  /** As {@link #irSend(Object, int, Datatype, int, int)}. */
  public Request irSend(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return irSend((Object) buf, count, type, dest, tag);
  }

  /** Starts a {@link #recv}. */
  public Request iRecv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    try {
      return new Request(getCore().startReceive(buf, 0, count, Datatype.unwrap(type), source, tag));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** As {@link #iRecv(Object, int, Datatype, int, int)}. */
  public Request iRecv(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return iRecv((Object) buf, count, type, source, tag);
  }

  /** Creates a persistent {@link #send}. */
  public Prequest sendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return prepareSend(buf, count, type, dest, tag, SendMode.STANDARD);
  }

  /** As {@link #sendInit(Object, int, Datatype, int, int)}. */
  public Prequest sendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sendInit((Object) buf, count, type, dest, tag);
  }

  /** Creates a persistent {@link #sSend}. */
  public Prequest sSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return prepareSend(buf, count, type, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** As {@link #sSendInit(Object, int, Datatype, int, int)}. */
  public Prequest sSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return sSendInit((Object) buf, count, type, dest, tag);
  }

  /** Creates a persistent {@link #bSend}. */
  public Prequest bSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return prepareSend(buf, count, type, dest, tag, SendMode.BUFFERED);
  }

  /** As {@link #bSendInit(Object, int, Datatype, int, int)}. */
  public Prequest bSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return bSendInit((Object) buf, count, type, dest, tag);
  }

  /** Creates a persistent {@link #rSend}. */
  public Prequest rSendInit(Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return prepareSend(buf, count, type, dest, tag, SendMode.STANDARD);
  }

  /** As {@link #rSendInit(Object, int, Datatype, int, int)}. */
  public Prequest rSendInit(Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return rSendInit((Object) buf, count, type, dest, tag);
  }

  /** Creates a persistent {@link #recv}. */
  public Prequest recvInit(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    try {
      Communicator comm = getCore();
      turnout.data.Datatype layout = Datatype.unwrap(type);
      comm.check(buf, 0, count, layout, source, tag, true);
      return new Prequest(comm, () -> comm.startReceive(buf, 0, count, layout, source, tag));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** As {@link #recvInit(Object, int, Datatype, int, int)}. */
  public Prequest recvInit(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return recvInit((Object) buf, count, type, source, tag);
  }

  /** Waits for a message that matches {@code source} and {@code tag}, without receiving it. */
  public Status probe(int source, int tag) throws MPIException {
    try {
      return new Status(getCore().probe(source, tag).status());
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** As {@link #probe}, or null instead of waiting. */
  public @Nullable Status iProbe(int source, int tag) throws MPIException {
    try {
      turnout.engine.Message found = getCore().tryProbe(source, tag);
      return found == null ? null : new Status(found.status());
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Packs items into {@code outbuf} at {@code position}, and returns the next position. */
  public int pack(Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
      throws MPIException {
    try {
      LocalOperations local = getCore().engine().local();
      return local.pack(inbuf, 0, incount, Datatype.unwrap(type), outbuf, position);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** Unpacks items from {@code inbuf} at {@code position}, and returns the next position. */
  public int unpack(byte[] inbuf, int position, Object outbuf, int outcount, Datatype type)
      throws MPIException {
    try {
      LocalOperations local = getCore().engine().local();
      return local.unpack(inbuf, position, outbuf, 0, outcount, Datatype.unwrap(type));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  /** The packed size of {@code incount} items, in bytes. */
  public int packSize(int incount, Datatype type) throws MPIException {
    requireCommunicator();
    return call(() -> LocalOperations.getPackedSize(incount, Datatype.getLayout(type)));
  }

  /** Returns the engine communicator, or throws a {@link TurnoutException}. */
  final Communicator getCore() {
    Communicator communicator = core;
    if (communicator == null) {
      throw MPI.SESSION.createHandleError(ErrorClass.COMM, "communicator");
    }
    return communicator;
  }

  @Override
  final Communicator requireCommunicator() throws MPIException {
    try {
      return getCore();
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  @Override
  final MPIException handleError(TurnoutException failure) {
    return core == null ? MPI.handleError(failure) : new MPIException(core.handle(failure));
  }

  private void send(Object buf, int count, Datatype type, int dest, int tag, SendMode mode)
      throws MPIException {
    try {
      getCore().send(buf, 0, count, Datatype.unwrap(type), dest, tag, mode);
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private Request startSend(Object buf, int count, Datatype type, int dest, int tag, SendMode mode)
      throws MPIException {
    try {
      return new Request(
          getCore().startSend(buf, 0, count, Datatype.unwrap(type), dest, tag, mode));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }

  private Prequest prepareSend(
      Object buf, int count, Datatype type, int dest, int tag, SendMode mode) throws MPIException {
    try {
      Communicator comm = getCore();
      turnout.data.Datatype layout = Datatype.unwrap(type);
      comm.check(buf, 0, count, layout, dest, tag, false);
      return new Prequest(comm, () -> comm.startSend(buf, 0, count, layout, dest, tag, mode));
    } catch (TurnoutException e) {
      throw handleError(e);
    }
  }
}
