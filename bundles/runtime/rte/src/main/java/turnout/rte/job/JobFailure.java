package turnout.rte.job;

import turnout.ErrorClass;
import turnout.TurnoutException;

/** Holds the cause of a job's failure, and mpirun's exit status. */
public final class JobFailure extends TurnoutException {
  private final int status;

  public JobFailure(int status, String cause) {
    super(ErrorClass.PROC_ABORTED, cause);
    // Only the low byte reaches the shell, and a failure must not look like success.
    this.status = (status & 0xff) == 0 ? 1 : status & 0xff;
  }

  public int getExitStatus() {
    return status;
  }
}
