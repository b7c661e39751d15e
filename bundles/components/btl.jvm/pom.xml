<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>turnout</groupId>
    <artifactId>parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../..</relativePath>
  </parent>
  <artifactId>btl.jvm</artifactId>
  <description>The BTL between the ranks of one JVM</description>

  <dependencies>
    <dependency>
      <groupId>turnout</groupId>
      <artifactId>api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>turnout</groupId>
      <artifactId>conformance</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
