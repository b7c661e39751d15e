package turnout.launcher.job;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import turnout.codec.MessageReader;
import turnout.codec.MessageWriter;

/**
 * Holds all that a {@link HostLauncher} needs to start one rank.
 *
 * @param environment added to the host's own
 * @param processors the affinity mask, empty if the rank is not bound
 */
record RankSpec(
    int rank,
    int size,
    int appIndex,
    ProgramSpec program,
    Map<String, String> environment,
    BitSet processors,
    boolean readsInput,
    boolean isOversubscribed) {

  void encode(MessageWriter out) {
    out.putInt(rank)
        .putInt(size)
        .putInt(appIndex)
        .putStrings(program.command())
        .putInt(program.api().ordinal());
    out.putString(program.directory()).putBoolean(program.requiresDirectory());
    out.putInt(program.ranksPerJvm()).putInt(environment.size());
    environment.forEach((name, value) -> out.putString(name).putString(value));
    out.putBytes(processors.toByteArray()).putBoolean(readsInput).putBoolean(isOversubscribed);
  }

  static RankSpec decode(MessageReader in) {
    int rank = in.getInt();
    int size = in.getInt();
    int appIndex = in.getInt();
    List<String> command = in.getStrings();
    ApiVariant api = ApiVariant.values()[in.getIndex(ApiVariant.values().length)];
    ProgramSpec program =
        new ProgramSpec(command, api, in.getString(), in.getBoolean(), in.getInt(), Map.of());
    Map<String, String> environment = new HashMap<>();
    for (int remaining = in.getCount(); remaining > 0; remaining--) {
      environment.put(in.getString(), in.getString());
    }
    BitSet cpus = BitSet.valueOf(in.getBytes());
    return new RankSpec(
        rank, size, appIndex, program, environment, cpus, in.getBoolean(), in.getBoolean());
  }
}
