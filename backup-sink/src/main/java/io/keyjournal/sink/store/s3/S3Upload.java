package io.keyjournal.sink.store.s3;

import io.keyjournal.sink.store.file.Blobs;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/** An object being written: in one request if it is small, else as a multipart upload. */
final class S3Upload implements Blobs.Upload {
  private static final long SMALLEST_PART = 5 << 20;
  private static final int PARTS_OF_ONE_SIZE = 1000;

  private final Bucket bucket;
  private final String key;
  private final List<CompletedPart> parts = new ArrayList<>();
  private final UploadBuffer buffer = new UploadBuffer();
  private @Nullable String uploadId;

  S3Upload(Bucket bucket, String key) throws IOException {
    this.bucket = bucket;
    this.key = key;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (buffer.size() == partBytes(parts.size())) {
        sendPart();
      }
      int step = (int) Math.min(length - done, partBytes(parts.size()) - buffer.size());
      buffer.write(bytes, offset + done, step);
      done += step;
    }
  }

  /** Parts grow in a large object, so that the 10,000 that S3 allows hold almost 5 TiB. */
  static long partBytes(int index) {
    return SMALLEST_PART << (index / PARTS_OF_ONE_SIZE);
  }

  private void sendPart() throws IOException {
    if (uploadId == null) {
      uploadId =
          bucket
              .call(s3 -> s3.createMultipartUpload(r -> r.bucket(bucket.name()).key(key)))
              .uploadId();
    }
    Bucket.Payload payload = buffer.payload();
    UploadPartRequest request =
        UploadPartRequest.builder()
            .bucket(bucket.name())
            .key(key)
            .uploadId(uploadId)
            .partNumber(parts.size() + 1)
            .contentMD5(payload.md5())
            .build();
    String tag = bucket.call(s3 -> s3.uploadPart(request, payload.content())).eTag();
    parts.add(CompletedPart.builder().partNumber(request.partNumber()).eTag(tag).build());
    buffer.clear();
  }

  @Override
  public void finish() throws IOException {
    if (uploadId == null) {
      bucket.put(key, buffer.payload());
    } else {
      sendPart();
      complete();
      uploadId = null;
    }
    buffer.close();
  }

  private void complete() throws IOException {
    CompleteMultipartUploadRequest request =
        CompleteMultipartUploadRequest.builder()
            .bucket(bucket.name())
            .key(key)
            .uploadId(uploadId)
            .multipartUpload(upload -> upload.parts(parts))
            .build();
    try {
      bucket.call(s3 -> s3.completeMultipartUpload(request));
    } catch (NoSuchFileException ended) {
      // When an answer is lost, the SDK's retry finds the upload over. Only we write this key.
      bucket.call(s3 -> s3.headObject(r -> r.bucket(bucket.name()).key(key)));
    }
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
    buffer.close();
    if (uploadId != null) {
      abort(bucket, key, uploadId);
      uploadId = null;
    }
  }
}
