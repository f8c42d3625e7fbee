#!/bin/sh
# Runs the jar that has this file's name. JAVA_HOME picks the JVM, and JAVA_OPTS replaces the flags below.
set -euf

self=$0
while [ -L "$self" ]; do
  target=$(readlink -- "$self")
  case $target in
    /*) self=$target ;;
    *) self=$(dirname -- "$self")/$target ;;
  esac
done
name=$(basename -- "$self")
FEDERATION_HOME=$(CDPATH='' cd -P -- "$(dirname -- "$self")/.." && pwd)
export FEDERATION_HOME

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "$name: cannot find $java; install Java 17 or later, or set JAVA_HOME" >&2
  exit 127
fi

case $name in
  fedctl) flags='-XX:+UseSerialGC -XX:TieredStopAtLevel=1' ;;
  cluster-agent) flags='-Xms32m -Xmn8m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:+ExitOnOutOfMemoryError' ;;
  *) flags='-XX:MaxInlineLevel=6 -XX:FreqInlineSize=100 -XX:InlineSmallCode=1000 -XX:+ExitOnOutOfMemoryError' ;;
esac

# Unquoted, to be split into words.
exec "$java" ${JAVA_OPTS-$flags} -jar "$FEDERATION_HOME/lib/$name.jar" "$@"
