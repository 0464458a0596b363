package io.keyjournal.sink.store.s3;

import io.keyjournal.sink.store.file.Blobs;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/** An object being written: in one request if it is small, else as a multipart upload. */
final class S3Upload implements Blobs.Upload {
  private static final int SMALLEST_PART = 5 << 20;
  private static final int PARTS_OF_ONE_SIZE = 2000;

  private final Bucket bucket;
  private final String key;
  private final List<CompletedPart> parts = new ArrayList<>();
  private byte[] buffer = new byte[1 << 16];
  private int buffered;
  private @Nullable String uploadId;

  S3Upload(Bucket bucket, String key) {
    this.bucket = bucket;
    this.key = key;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (buffered == partBytes()) {
        sendPart();
      } else if (buffered == buffer.length) {
        buffer = Arrays.copyOf(buffer, Math.min(buffered * 4, partBytes()));
      }
      int step = Math.min(length - done, buffer.length - buffered);
      System.arraycopy(bytes, offset + done, buffer, buffered, step);
      buffered += step;
      done += step;
    }
  }

  /**
   * Small, as each server's part holds one in memory; larger later, so that 10,000 hold 300 GiB.
   */
  private int partBytes() {
    return SMALLEST_PART << (parts.size() / PARTS_OF_ONE_SIZE);
  }

  private void sendPart() throws IOException {
    if (uploadId == null) {
      uploadId =
          bucket
              .call(s3 -> s3.createMultipartUpload(r -> r.bucket(bucket.name()).key(key)))
              .uploadId();
    }
    Body body = new Body(buffer, buffered);
    UploadPartRequest request =
        UploadPartRequest.builder()
            .bucket(bucket.name())
            .key(key)
            .uploadId(uploadId)
            .partNumber(parts.size() + 1)
            .contentMD5(body.md5())
            .build();
    String tag = bucket.call(s3 -> s3.uploadPart(request, body.content())).eTag();
    parts.add(CompletedPart.builder().partNumber(request.partNumber()).eTag(tag).build());
    buffered = 0;
  }

  @Override
  public void finish() throws IOException {
    if (uploadId == null) {
      new Body(buffer, buffered).putAs(bucket, key);
    } else {
      sendPart();
      bucket.call(
          s3 ->
              s3.completeMultipartUpload(
                  r ->
                      r.bucket(bucket.name())
                          .key(key)
                          .uploadId(uploadId)
                          .multipartUpload(upload -> upload.parts(parts))));
      uploadId = null;
    }
    buffer = new byte[0];
  }

  static void abort(Bucket bucket, String key, String uploadId) throws IOException {
    try {
      bucket.call(
          s3 -> s3.abortMultipartUpload(r -> r.bucket(bucket.name()).key(key).uploadId(uploadId)));
    } catch (NoSuchFileException abortedByAnotherRun) {
      // It is gone, which is all that was wanted.
    }
  }

  @Override
  public void close() throws IOException {
    if (uploadId != null) {
      abort(bucket, key, uploadId);
      uploadId = null;
    }
  }
}
