package io.keyjournal.sink.store.s3;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import software.amazon.awssdk.core.sync.RequestBody;

/** The bytes of one request, which a retry can read again without a copy being made. */
final class Body {
  private final byte[] bytes;
  private final int length;

  Body(byte[] bytes, int length) {
    this.bytes = bytes;
    this.length = length;
  }

  RequestBody content() {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(bytes, 0, length), length, "application/octet-stream");
  }

  String md5() {
    try {
      MessageDigest digest = MessageDigest.getInstance("MD5");
      digest.update(bytes, 0, length);
      return Base64.getEncoder().encodeToString(digest.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  void putAs(Bucket bucket, String key) throws IOException {
    bucket.call(
        s3 -> s3.putObject(r -> r.bucket(bucket.name()).key(key).contentMD5(md5()), content()));
  }
}
