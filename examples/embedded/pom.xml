<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>turnout</groupId>
    <artifactId>parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>embedded</artifactId>
  <description>An OSGi application that embeds Turnout</description>

  <dependencies>
    <dependency>
      <groupId>turnout</groupId>
      <artifactId>engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>turnout</groupId>
      <artifactId>mpi</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>turnout</groupId>
      <artifactId>launcher</artifactId>
      <version>${project.version}</version>
      <!-- Only so that the installation, with its index, is built first. -->
      <type>pom</type>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-export-maven-plugin</artifactId>
        <version>${bnd.version}</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>export</goal>
            </goals>
            <configuration>
              <resolve>true</resolve>
              <failOnChanges>false</failOnChanges>
              <writeOnChanges>false</writeOnChanges>
              <useMavenDependencies>false</useMavenDependencies>
              <bundles>
                <bundle>${project.build.directory}/${project.build.finalName}.jar</bundle>
              </bundles>
              <bundlesOnly>true</bundlesOnly>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
