"""Apache's daemons, started in a sandbox: HDFS, YARN with two node managers, and Spark with two workers."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

SPARK_MASTER = "spark://127.0.0.1:7077"
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


def install_hadoop(home: Path):
    """Lay out a HADOOP_HOME: the launcher, the jars (which Maven keeps between runs) and the configuration."""
    shutil.copytree(Path(__file__).with_name("hadoop_home"), home)
    subprocess.run(
        ["mvn", "--batch-mode", "--quiet", COPY_JARS, "-DoutputDirectory=lib", "-DexcludeClassifiers=tests"],
        cwd=home,
        env={"MAVEN_OPTS": "-XX:TieredStopAtLevel=1", **os.environ},
        check=True,
    )
    for pages in (
        "hdfs",
        "datanode",
        "static",
    ):  # the jars lack HDFS's status pages, and it starts only if they have a place
        (home / "etc/webapps" / pages).mkdir(parents=True)
    (home / "tmp").mkdir()
    for name, settings in site_settings(home).items():
        properties = "".join(
            f"<property><name>{key}</name><value>{escape(str(value))}</value></property>\n"
            for key, value in settings.items()
        )
        (home / "etc" / f"{name}.xml").write_text(f"<configuration>\n{properties}</configuration>\n")


def site_settings(home: Path):
    """Each site file's settings. ${node} is a node manager's number, given to its JVM."""
    java_options = f"@{home}/etc/jvm.options"
    class_path = f"{home}/lib/*,{home}/etc"
    return {
        "core-site": {
            "fs.defaultFS": "hdfs://127.0.0.1:8020",
            "hadoop.tmp.dir": home / "data",
            "hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
        },
        "hdfs-site": {
            "dfs.replication": 1,
            "dfs.heartbeat.interval": 1,
            "dfs.namenode.http-address": "127.0.0.1:9870",
            "dfs.datanode.address": "127.0.0.1:9866",
            "dfs.datanode.ipc.address": "127.0.0.1:9867",
            "dfs.datanode.http.address": "127.0.0.1:9864",
            # With one data node, a busy or briefly silent node must still be written to.
            "dfs.namenode.redundancy.considerLoad": "false",
            "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 50,
            "dfs.client.block.write.locateFollowingBlock.retries": 12,
        },
        "yarn-site": {
            "yarn.resourcemanager.hostname": "127.0.0.1",
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 200,
            "yarn.node-attribute.fs-store.root-dir": (home / "data/node-attributes").as_uri(),
            "yarn.nodemanager.hostname": "127.0.0.1",
            "yarn.nodemanager.address": "127.0.0.1:${node}8041",
            "yarn.nodemanager.localizer.address": "127.0.0.1:${node}8040",
            "yarn.nodemanager.webapp.address": "127.0.0.1:${node}8042",
            "yarn.nodemanager.local-dirs": home / "data/node${node}",
            "yarn.nodemanager.log-dirs": home / "data/node${node}-logs",
            "yarn.nodemanager.aux-services": "mapreduce_shuffle",
            "yarn.nodemanager.resource.memory-mb": 8192,
            "yarn.nodemanager.container-monitor.enabled": "false",
            "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
            "yarn.application.classpath": class_path,
        },
        "capacity-scheduler": {
            "yarn.scheduler.capacity.root.queues": "default",
            "yarn.scheduler.capacity.root.default.capacity": 100,
            "yarn.scheduler.capacity.maximum-am-resource-percent": 0.5,
            "yarn.scheduler.capacity.node-locality-delay": -1,
        },
        "mapred-site": {
            "mapreduce.framework.name": "yarn",
            "mapreduce.shuffle.port": 0,
            "mapreduce.application.classpath": class_path,
            "yarn.app.mapreduce.am.command-opts": java_options,
            "yarn.app.mapreduce.am.resource.mb": 1024,
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 200,
            "mapreduce.map.java.opts": java_options,
            "mapreduce.reduce.java.opts": java_options,
            "mapreduce.task.io.sort.mb": 32,
            "mapreduce.map.speculative": "false",
            "mapreduce.reduce.speculative": "false",
            "mapreduce.client.progressmonitor.pollinterval": 200,
            "mapreduce.client.completion.pollinterval": 200,
            "mapreduce.client.submit.file.replication": 1,
            "mapreduce.jobhistory.address": "127.0.0.1:10020",
            "mapreduce.jobhistory.webapp.address": "127.0.0.1:19888",
        },
    }


def start_hadoop(sandbox, home: Path, env):
    def start(name, main_class, options=""):
        sandbox.start(name, [home / "bin/hadoop", f"org.apache.hadoop.{main_class}"], env | {"HADOOP_OPTS": options})

    def as_superuser(*arguments):
        done = subprocess.run(sandbox.on_node([home / "bin/hadoop", *arguments]), env=env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()

    as_superuser("org.apache.hadoop.hdfs.server.namenode.NameNode", "-format")
    start("namenode", "hdfs.server.namenode.NameNode")
    start("datanode", "hdfs.server.datanode.DataNode")
    start("resourcemanager", "yarn.server.resourcemanager.ResourceManager")
    for node in 1, 2:
        start(f"nodemanager{node}", "yarn.server.nodemanager.NodeManager", f"-Dnode={node}")
    sandbox.wait_for("datanode", "Successfully sent block report")
    sandbox.wait_for("resourcemanager", "Node Transitioned from NEW to RUNNING", times=2)
    # A client that misses the end of a job asks the history server for its counters.
    start("historyserver", "mapreduce.v2.hs.JobHistoryServer")
    sandbox.wait_for("historyserver", "Instantiated HistoryClientService")
    as_superuser("fs", "-mkdir", "/user")
    as_superuser("fs", "-chmod", "-R", "777", "/user", "/tmp")


def start_spark(sandbox, home: Path, env):
    import pyspark

    home.mkdir()
    lent = [(Path(pyspark.__file__).parent, home)]  # the nodes' Spark is pyspark's, which lies in a hidden folder
    env = env | {"SPARK_HOME": str(home), "SPARK_DAEMON_JAVA_OPTS": QUICK_JVM, "SPARK_DAEMON_MEMORY": "256m"}

    def start(name, main_class, *options):
        command = [home / "bin/spark-class", f"org.apache.spark.deploy.{main_class}", "--host", "127.0.0.1", *options]
        sandbox.start(name, command, env, lent)

    start("master", "master.Master")
    sandbox.wait_for("master", "New state: ALIVE")
    for name in "worker1", "worker2":
        start(name, "worker.Worker", "--cores", 1, "--memory", "1g", "--work-dir", sandbox.folder / name, SPARK_MASTER)
    sandbox.wait_for("master", "Registering worker", times=2)
