# shellcheck shell=sh
# Starts the creation of the start-up cache in a detached process of low priority, and returns.
if [ $# -eq 0 ]; then
  trap '' HUP
  # shellcheck disable=SC2046 # Without setsid, the word is omitted.
  $(command -v setsid) nice -n 10 /bin/sh "$0" detached &
  exit
fi
# Linux gives each session an equal share of the processors, unless its autogroup is changed too.
! command -v setsid || nice > /proc/self/autogroup
home=$(readlink -f "$0")
home=${home%/lib/*}
# shellcheck source-path=SCRIPTDIR/..
. "$home/lib/launch.sh"
launch turnout.launcher.job.StartupCache
