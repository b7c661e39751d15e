package turnout.launcher.job;

import java.util.List;

/**
 * Lists the methods of the message path that the JIT must not inline. Inlined into the program's
 * own loop, they form one huge compilation unit, which takes seconds to recompile whenever a
 * message takes a new branch.
 */
final class InliningBoundaries {
  /** Method patterns for {@code -XX:CompileCommand}. */
  static final List<String> METHODS =
      List.of(
          "turnout.engine.PointToPoint::send*",
          "turnout.engine.PointToPoint::receiveInPlace",
          "turnout.engine.PointToPoint::start*",
          "turnout.engine.PointToPoint::copyOutgoing",
          "turnout.engine.BufferDescriptor::checkAndWrap",
          "turnout.engine.BufferCache::findSecond",
          "turnout.engine.Requests::waitAll",
          "turnout.engine.CollectiveCalls::run",
          "turnout.engine.CollectiveCalls::barrier",
          "turnout.coll.base.CommunicatorCollectives::bind",
          "turnout.coll.base.CommunicatorCollectives::plan*",
          "turnout.coll.base.CollectiveOperation::bind*",
          "turnout.coll.base.ScheduleExecutor::advance",
          "turnout.coll.base.ScheduleExecutor::compute",
          "turnout.coll.base.ScheduleExecutor::reduceArrival",
          "turnout.data.Reducer::reduceVector",
          "turnout.data.RawMemory::copy",
          "turnout.data.StridedCopierTemplate*::copyStrided",
          "turnout.data.StridedCopierTemplate*::copyFields",
          "turnout.data.StridedCopierTemplate*::copyIndexed",
          "turnout.pml.ob1.Ob1::send*",
          "turnout.pml.ob1.Ob1::receive",
          "turnout.pml.ob1.PeerReceiver::receiveUnexpected",
          "turnout.pml.ob1.Ob1::drainBacklogs",
          "turnout.pml.ob1.PostedReceiveQueue::removeIndexedMatch",
          "turnout.pml.ob1.PostedReceiveQueue::indexQueue",
          "turnout.pml.ob1.PeerReceiver::dispatchUnordered",
          "turnout.pml.ob1.PeerReceiver::resequence",
          "turnout.pml.ob1.PeerReceiver::onEagerData",
          "turnout.pml.ob1.PeerSender::cacheLimits",
          "turnout.pml.ob1.PeerSender::sendControl",
          "turnout.pml.ob1.PeerSender::sendData",
          "turnout.pml.ob1.RdmaTransfer::advance",
          "turnout.pml.ob1.ReceiveRequest::startRendezvous",
          "turnout.bml.r2.ConnectionReceiver::deliver",
          "turnout.bml.r2.ConnectionReceiver::validateAndOrder",
          "turnout.bml.r2.Connection::bufferAndSend",
          "turnout.progress.engine.ProgressEngine::await*",
          "turnout.progress.engine.ProgressEngine::runTasks",
          "turnout.progress.engine.ProgressEngine::yieldCpu",
          "turnout.progress.engine.BiasedLock::acquireOwnership",
          "turnout.btl.jvm.FragmentQueue::drainTo",
          "turnout.btl.jvm.FragmentQueue::offer",
          "turnout.btl.sm.RingWriter::offer",
          "turnout.btl.sm.RingWriter::prefetchSlots",
          "turnout.btl.sm.RingWriter::prefetchArea",
          "turnout.btl.stream.FramedStream::send",
          "turnout.btl.stream.FramedStream::poll",
          "turnout.btl.stream.FrameReader::parseFrames");

  /** The methods with the highest speed-up from C2 relative to their compilation time. */
  static final List<String> C2_METHODS =
      List.of(
          "turnout.btl.sm.RingWriter::offer", "turnout.progress.engine.ProgressEngine::pollOnce");

  private InliningBoundaries() {}
}
