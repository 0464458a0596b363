package io.keyjournal.sink.store.s3;

import java.io.IOException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.utils.Md5Utils;

/** The bytes of one request, which a retry can read again, and the checksum that S3 checks. */
record S3Payload(RequestBody content, String md5) {
  static S3Payload of(byte[] bytes) throws IOException {
    return of(ContentStreamProvider.fromByteArrayUnsafe(bytes), bytes.length);
  }

  static S3Payload of(ContentStreamProvider bytes, long length) throws IOException {
    return new S3Payload(
        RequestBody.fromContentProvider(bytes, length, "application/octet-stream"),
        Md5Utils.md5AsBase64(bytes.newStream()));
  }

  void putAs(Bucket bucket, String key) throws IOException {
    bucket.call(s3 -> s3.putObject(r -> r.bucket(bucket.name()).key(key).contentMD5(md5), content));
  }
}
