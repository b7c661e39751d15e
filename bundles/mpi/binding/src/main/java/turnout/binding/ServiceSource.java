package turnout.binding;

/** Provides the OSGi services of a session. */
interface ServiceSource {
  <T> T getService(Class<T> type);

  /** Whether closing the session must also finish the job. */
  boolean ownsJob();

  void close(boolean isExiting);
}
