package mpi;

/** Holds the arguments of {@link File#setView}. */
public final class FileView {
  private final long disp;
  private final Datatype etype;
  private final Datatype filetype;
  private final String datarep;

  public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
    this.disp = disp;
    this.etype = etype;
    this.filetype = filetype;
    this.datarep = datarep;
  }

  /** The byte offset at which the view begins. */
  public long getDisp() {
    return disp;
  }

  /** The elementary type, which is the unit of offsets. */
  public Datatype getEType() {
    return etype;
  }

  /** The pattern that repeats through the file. */
  public Datatype getFileType() {
    return filetype;
  }

  public String getDataRep() {
    return datarep;
  }
}
