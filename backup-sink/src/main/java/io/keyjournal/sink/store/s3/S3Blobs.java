package io.keyjournal.sink.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyjournal.sink.store.RunClaim;
import io.keyjournal.sink.store.file.Blobs;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/** Blobs as the objects under a prefix. A claim is an object that its holder keeps writing. */
public final class S3Blobs implements Blobs {
  private static final int LONGEST_CLAIM = 1024;

  private final S3Address address;
  private final Bucket bucket;
  private final Clock clock;
  private final Map<String, RunClaim> claims = new ConcurrentHashMap<>();

  private S3Blobs(S3Address address, Clock clock) {
    this.address = address;
    this.clock = clock;
    bucket = new Bucket(address);
  }

  /** Typed as the interface, so that the JVM loads no AWS class to verify a caller. */
  public static Blobs at(S3Address address, Clock clock) {
    return new S3Blobs(address, clock);
  }

  private String key(String name) {
    return address.prefix() + name;
  }

  @Override
  public String location() {
    return address.toString();
  }

  @Override
  public List<String> list(String prefix) throws IOException {
    return bucket.call(
        s3 ->
            s3
                .listObjectsV2Paginator(r -> r.bucket(bucket.name()).prefix(key(prefix)))
                .contents()
                .stream()
                .map(object -> object.key().substring(address.prefix().length()))
                .toList());
  }

  @Override
  public InputStream open(String name) throws IOException {
    return new S3Download(bucket, key(name));
  }

  @Override
  public Upload create(String name) throws IOException {
    return new S3Upload(bucket, key(name));
  }

  @Override
  public boolean putIfAbsent(String name, byte[] content, String scratch) throws IOException {
    String folder = name.substring(0, name.indexOf('/') + 1);
    if (claims.entrySet().stream()
        .anyMatch(held -> held.getKey().startsWith(folder) && held.getValue().hasLapsed())) {
      throw new IOException("it was out of reach for so long that another run may be clearing up");
    }
    // Some servers ignore the condition, so look first.
    if (read(name, 0).isPresent()) {
      return false;
    }
    try {
      bucket.putNew(key(name), Bucket.Payload.of(content));
      return true;
    } catch (FileAlreadyExistsException e) {
      // When an answer is lost, the SDK's retry finds our own object in its way.
      return read(name, content.length + 1).filter(b -> Arrays.equals(b, content)).isPresent();
    }
  }

  @Override
  public void delete(String name) throws IOException {
    try {
      bucket.call(s3 -> s3.deleteObject(r -> r.bucket(bucket.name()).key(key(name))));
    } catch (NoSuchFileException alreadyGone) {
      // AWS does not mind, but some other servers say so.
    }
  }

  @Override
  public void abortUploads(String prefix) throws IOException {
    List<MultipartUpload> uploads =
        bucket.call(
            s3 ->
                s3
                    .listMultipartUploadsPaginator(r -> r.bucket(bucket.name()).prefix(key(prefix)))
                    .uploads()
                    .stream()
                    .toList());
    for (MultipartUpload upload : uploads) {
      S3Upload.abort(bucket, upload.key(), upload.uploadId());
    }
  }

  @Override
  public Closeable claim(String name) throws IOException {
    RunClaim claim = new RunClaim(text -> write(name, text), clock);
    try {
      write(name, claim.text());
    } catch (IOException | RuntimeException e) {
      claim.close();
      throw e;
    }
    claims.put(name, claim);
    return () -> {
      claim.close();
      claims.remove(name);
    };
  }

  private void write(String name, String text) throws IOException {
    bucket.put(key(name), Bucket.Payload.of(text.getBytes(UTF_8)));
  }

  @Override
  public boolean isAbandoned(String name) throws IOException {
    try (S3Download claim = new S3Download(bucket, key(name))) {
      return RunClaim.isAbandoned(
          new String(claim.readNBytes(LONGEST_CLAIM), UTF_8), age(claim.response()));
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** By the server's own clock, since ours may be wrong. */
  private Duration age(GetObjectResponse object) {
    Instant now =
        object
            .sdkHttpResponse()
            .firstMatchingHeader("Date")
            .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
            .orElseGet(clock::instant);
    return Duration.between(object.lastModified(), now);
  }

  @Override
  public void close() {
    bucket.close();
  }
}
