package turnout.verbs;

import java.io.IOException;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Reports completed work requests. Its capacity must cover all outstanding requests, signalled or
 * not, since a failed queue pair completes every one. An {@code index} selects an entry of the last
 * poll.
 */
@ProviderType
public interface CompletionQueue extends AutoCloseable {
  /** The maximum number of completions that one poll returns. */
  int BATCH_SIZE = 32;

  /** Dequeues the next completions and returns their count. Allocates nothing. */
  int poll() throws IOException;

  /** Returns the request's id. For a failed request, only the id and the status are valid. */
  long getRequestId(int index);

  boolean isSuccessful(int index);

  String getStatusText(int index);

  /** Returns the number of bytes received, including a datagram's routing header. */
  int getByteCount(int index);

  /** Returns the number of the local queue pair to which the completion belongs. */
  int getQueuePairNumber(int index);

  @Override
  void close();
}
