# shellcheck shell=sh
# Shared by the commands in bin/, which set $home to the installation.
# shellcheck source-path=SCRIPTDIR/..
. "${home:?}/lib/find-jdk.sh"

# Sets $cache to the start-up caches' directory, or to the empty string. The JVM may run stale cached
# classes instead of a changed jar's, or reject the cache because of a jar's modification time. So
# the name is a checksum of both the contents and the modification time of every jar.
find_cache() {
  cache=${TURNOUT_CACHE:-${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}/turnout}
  case $cache in off | /turnout) cache= && return ;; /*) ;; *) cache=$PWD/$cache ;; esac
  sum=$(cd "$home" && {
    set -- "$jdk/release" lib/*.* bundle/*.jar
    stat -L -c %Y "$@" 2> /dev/null || stat -L -f %m "$@" # GNU's form, then BSD's
    cat "$@"
  } | cksum)
  cache=$cache/aot-${sum% *}-${sum#* }
}

# Sets $jdk, $cache, $inherited_options and the environment that every JVM needs.
prepare_launch() {
  find_jdk
  find_cache
  inherited_options=${JAVA_TOOL_OPTIONS-}${JDK_JAVA_OPTIONS-}${_JAVA_OPTIONS-}
  # Without a locale, a JVM would turn every non-ASCII character of an argument into a question mark.
  case ${LC_CTYPE:-${LANG:-C}} in C | POSIX) export LC_CTYPE=C.UTF-8 ;; esac
  # The JVM would reserve USR2; this gives it the unused signal 16 instead.
  export _JAVA_SR_SIGNUM="${_JAVA_SR_SIGNUM:-16}"
  is_prepared=true
}
is_prepared=false

# launch CLASS ARGUMENT...: replaces the shell with a JVM that is tuned to start quickly.
launch() {
  $is_prepared || prepare_launch
  set -- "-Dturnout.home=$home" "-Dturnout.cache=$cache" -cp "$home/lib/launcher.jar" "$@"
  # The user's options may select a garbage collector, and a JVM fails to start with two.
  [ -n "$inherited_options" ] || set -- -XX:+UseSerialGC "$@"
  if [ -n "${TURNOUT_RECORD-}" ]; then
    set -- "-XX:AOTCacheOutput=$TURNOUT_RECORD" -XX:-AOTRecordTraining -XX:-AOTAdapterCaching "$@"
  elif [ -r "$cache/launcher.aot" ] && [ -z "$inherited_options" ]; then
    set -- "-XX:AOTCache=$cache/launcher.aot" -XX:ArchiveRelocationMode=0 -XX:-AOTReplayTraining \
      '-Xlog:aot*=off,cds*=off' "$@"
  fi
  # picocli is in a class format too old to be cached, and slow to verify at every start.
  exec "$jdk/bin/java" -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
    --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow \
    -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote \
    '-Dpicocli.converters.excludes=java.sql.*,java.time.*' -Djdk.reflect.useNativeAccessorOnly=true "$@"
}
