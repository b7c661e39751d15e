<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>turnout</groupId>
    <artifactId>parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../..</relativePath>
  </parent>
  <artifactId>coll.han</artifactId>
  <description>Hierarchical collectives: an intra-host level and an inter-host level</description>

  <dependencies>
    <dependency>
      <groupId>turnout</groupId>
      <artifactId>api</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
