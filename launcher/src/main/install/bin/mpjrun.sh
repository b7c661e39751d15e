#!/bin/sh
# Starts a job from MPJ Express's command line.
home=$(readlink -f "$0")
home=${home%/bin/*}
# shellcheck source-path=SCRIPTDIR/..
. "$home/lib/launch.sh"

# Replaces the shell with the ranks' JVM if the command line is a usual one for the multicore device.
# That saves the launcher's JVM. Returns for any other, and for any that has an error.
run_multicore() {
  [ -r "$cache/multicore.args" ] && [ -z "$inherited_options${MPIEXEC_TIMEOUT-}" ] || return
  # Rotating the arguments takes quadratic time.
  [ $# -le 500 ] || return
  rank_count='' class_path=${CLASSPATH-}
  # The first $unparsed arguments are the user's. The JVM's are appended to them, so that each stays one word.
  unparsed=$#
  while :; do
    [ "$unparsed" -gt 0 ] || return
    case $1 in
      -np) rank_count=${2-} ;;
      -cp | -classpath) class_path=${2-} ;;
      -dev) [ "${2-}" = multicore ] || return ;;
      -Djava.class.path=* | -Djava.system.class.loader=*) return ;;
      -D?* | -Xm[nsx]* | -Xss* | -[ed]a | -[ed]a:* | -enableassertions | -server | --enable-preview | -verbose:* | \
        -XX:+UseSerialGC | -XX:+UseParallelGC | -XX:+UseG1GC | -XX:*RAMPercentage=* | -XX:Max*Size=* | \
        -XX:*OnOutOfMemoryError | -XX:HeapDumpPath=* | -XX:TieredStopAtLevel=* | -XX:ActiveProcessorCount=*)
        set -- "$@" "$1"
        shift
        unparsed=$((unparsed - 1))
        continue
        ;;
      '' | [-@]* | *.jar | *.java) return ;;
      *) break ;;
    esac
    [ "$unparsed" -gt 2 ] || return
    shift 2
    unparsed=$((unparsed - 2))
  done
  [ -n "$rank_count" ] || return
  set -- "$@" -cp "$home/lib/boot.jar:$home/lib/mpj.jar:${class_path:+$class_path:}." \
    "-Dturnout.np=$rank_count" turnout.boot.threads.RankThreads
  while [ "$unparsed" -gt 0 ]; do
    set -- "$@" "$1"
    shift
    unparsed=$((unparsed - 1))
  done
  exec "$jdk/bin/java" "@$cache/multicore.args" "-XX:AOTCache=$cache/mpj.aot" \
    "-Dturnout.descriptions=$cache/descriptions" "$@"
}

prepare_launch
run_multicore "$@"
launch turnout.launcher.mpirun.Mpjrun "$@"
