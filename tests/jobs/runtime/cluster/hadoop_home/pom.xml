<!-- Apache's jars for the test cluster: HDFS, YARN, MapReduce and streaming. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>leafly-crawler</groupId>
  <artifactId>test-cluster</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <properties>
    <hadoop.version>3.4.2</hadoop.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-minicluster</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-streaming</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
  </dependencies>
</project>
