# Usage: sh task.sh PREFIX COMMAND...
# Runs one Hadoop task. Hadoop keeps a task's traceback on its node and tells the submitter only an exit code,
# so a task that fails leaves its last lines in a file whose name starts with PREFIX.
prefix=$1
shift
export HADOOP_USER_NAME="$mapreduce_job_user_name"  # without Kerberos, HDFS would take the task for YARN's own user

exec 3>&1
{ "$@" 2>&1 >&3; echo $? > "exit.$$"; } | tee "stderr.$$" >&2
code=$(cat "exit.$$")
if [ "$code" != 0 ]; then
  attempt=$mapreduce_task_attempt_id
  { printf '\f%s ended with code %s:\n' "$attempt" "$code"; grep -av -e '^reporter:' -e '^+' "stderr.$$" | tail -n 80; } |
    "$JAVA_HOME/bin/java" -Xmx128m org.apache.hadoop.fs.FsShell -conf job.xml -put - "$prefix${attempt##*_}.$attempt" >&2
fi
exit "${code:-1}"
