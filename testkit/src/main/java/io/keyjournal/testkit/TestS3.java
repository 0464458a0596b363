package io.keyjournal.testkit;

import io.keyjournal.core.PrivateFiles;
import io.keyjournal.core.Server;
import io.keyjournal.embedded.ChildProcess;
import io.keyjournal.embedded.Ports;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One real S3 server, S3Proxy, for all the tests of a JVM, which keep apart by prefix. Starting it
 * points this JVM's AWS SDK at it, with static credentials and no instance metadata.
 */
public final class TestS3 {
  public static final String BUCKET = "backups";
  private static final String ACCESS_KEY = "keyjournal";
  private static final String SECRET_KEY = UUID.randomUUID().toString();
  private static final String POM = "testkit/s3proxy/pom.xml";

  private static @Nullable TestS3 shared;

  private final Server server = new Server(Ports.LOOPBACK, Ports.free());
  private final Path home = Scratch.directory("s3");

  private TestS3() throws IOException {
    Files.createDirectories(files());
    Path settings = home.resolve("s3proxy.properties");
    Files.writeString(
        settings,
        """
        s3proxy.endpoint=http://%s
        s3proxy.authorization=aws-v2-or-v4
        s3proxy.identity=%s
        s3proxy.credential=%s
        jclouds.provider=filesystem-nio2
        jclouds.identity=unused
        jclouds.credential=unused
        jclouds.filesystem.basedir=%s
        """
            .formatted(server, ACCESS_KEY, SECRET_KEY, files().getParent()));
    ProcessBuilder command =
        Jvm.command(
            classPath(), "org.gaul.s3proxy.Main", List.of("--properties", settings.toString()));
    command.environment().putAll(environment());
    ChildProcess child = ChildProcess.start("s3proxy", command).awaitListening(server.resolve());
    SharedServers.atExit(
        () -> {
          child.close();
          PrivateFiles.deleteTree(home);
        });
    System.setProperty("aws.accessKeyId", ACCESS_KEY);
    System.setProperty("aws.secretAccessKey", SECRET_KEY);
    System.setProperty("aws.region", "us-east-1");
    System.setProperty("aws.endpointUrlS3", "http://" + server);
    System.setProperty("aws.disableEc2Metadata", "true");
  }

  /** The shared server, started at first use. */
  public static synchronized TestS3 shared() {
    if (shared == null) {
      try {
        shared = new TestS3();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return shared;
  }

  /** Has Maven resolve the server's libraries, unless an earlier test run did. */
  private static String classPath() throws IOException {
    Path checkout = Path.of("").toAbsolutePath();
    while (checkout != null && Files.notExists(checkout.resolve(POM))) {
      checkout = checkout.getParent();
    }
    if (checkout == null) {
      throw new IOException("no directory above this one has " + POM);
    }
    Path pom = checkout.resolve(POM);
    Path list = checkout.resolve("testkit/target/s3proxy.classpath");
    if (!isCurrent(list, pom)) {
      Files.deleteIfExists(list);
      ChildProcess.run(
          new ProcessBuilder(
                  "./mvnw",
                  "-B",
                  "-q",
                  "-f",
                  POM,
                  "dependency:build-classpath",
                  "-Dmdep.outputFile=" + list)
              .directory(checkout.toFile()));
    }
    return Files.readString(list);
  }

  private static boolean isCurrent(Path list, Path pom) throws IOException {
    return Files.exists(list)
        && Files.getLastModifiedTime(list).compareTo(Files.getLastModifiedTime(pom)) > 0
        && Stream.of(Files.readString(list).split(File.pathSeparator, 0))
            .allMatch(jar -> Files.exists(Path.of(jar)));
  }

  public Server server() {
    return server;
  }

  /** The bucket as the server keeps it: a file for each object. */
  public Path files() {
    return home.resolve("buckets").resolve(BUCKET);
  }

  /** An empty STORE that no other test uses. */
  public String newStore() {
    return "s3://" + BUCKET + "/test-" + UUID.randomUUID().toString().substring(0, 8);
  }

  /** What another process needs in its environment to use this server, and no other. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_ACCESS_KEY_ID",
        ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY",
        SECRET_KEY,
        "AWS_REGION",
        "us-east-1",
        "AWS_ENDPOINT_URL_S3",
        "http://" + server,
        "AWS_EC2_METADATA_DISABLED",
        "true");
  }
}
