package turnout.boot.threads;

/** The one thread whose {@code System.exit} ends the whole JVM, and not a rank. */
final class JvmExit extends Thread {
  private final int status;

  private JvmExit(int status) {
    super("turnout-jvm-exit");
    this.status = status;
    setDaemon(false);
  }

  static void begin(int status) {
    new JvmExit(status).start();
  }

  @Override
  public void run() {
    System.exit(status);
  }
}
