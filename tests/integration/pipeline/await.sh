# shellcheck shell=sh
# await COMMAND...: waits until the command succeeds. After 30 seconds it ends the script instead.
await() {
    tries=600
    until "$@" >/dev/null 2>&1; do
        tries=$((tries - 1))
        if [ "$tries" = 0 ]; then
            echo "never came true: $*" >&2
            exit 1
        fi
        sleep 0.05
    done
}
