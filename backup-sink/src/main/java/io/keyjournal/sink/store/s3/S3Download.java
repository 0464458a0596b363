package io.keyjournal.sink.store.s3;

import java.io.IOException;
import java.io.InputStream;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * An object being read. A restore may read for longer than S3 keeps a connection, so a broken one
 * is picked up where it stopped; and it never passes for the end of the object.
 */
final class S3Download extends InputStream {
  private final Bucket bucket;
  private final GetObjectRequest request;
  private final long size;
  private ResponseInputStream<GetObjectResponse> in;
  private long position;

  S3Download(Bucket bucket, String key) throws IOException {
    this.bucket = bucket;
    request = GetObjectRequest.builder().bucket(bucket.name()).key(key).build();
    in = bucket.call(s3 -> s3.getObject(request));
    size = in.response().contentLength();
  }

  GetObjectResponse response() {
    return in.response();
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (position == size) {
      return -1;
    }
    try {
      return advance(buffer, offset, length);
    } catch (IOException broken) {
      in.abort();
      GetObjectRequest rest = request.toBuilder().range("bytes=" + position + "-").build();
      in = bucket.call(s3 -> s3.getObject(rest));
      return advance(buffer, offset, length);
    }
  }

  private int advance(byte[] buffer, int offset, int length) throws IOException {
    int count = in.read(buffer, offset, length);
    if (count < 0) {
      throw new IOException("the connection ended in the middle of an object");
    }
    position += count;
    return count;
  }

  @Override
  public void close() throws IOException {
    if (position < size) {
      in.abort();
    } else {
      in.close();
    }
  }
}
